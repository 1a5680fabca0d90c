#include "core/runs.h"

#include "core/portable.h"

namespace nephos {
namespace {

// Calls touch(i, j) for each runs[i] that touches a runs[j] of its class in the next row.
template <class Touch>
void for_each_contact_within(std::span<const Run> runs, bool diagonals, Touch touch) {
  for (size_t previous = 0, row = 0, next = 0; row < runs.size(); previous = row, row = next) {
    while (next < runs.size() && runs[next].y == runs[row].y) ++next;
    if (runs[previous].y != runs[row].y - 1) continue;
    for_each_contact(runs.subspan(previous, row - previous), runs.subspan(row, next - row), diagonals,
                     [&](size_t i, size_t j) { touch(int(previous + i), int(row + j)); });
  }
}

}  // namespace

void label_regions(std::span<const Run> runs, bool diagonals, std::vector<int>& first_runs) {
  first_runs.resize(runs.size());
  std::iota(first_runs.begin(), first_runs.end(), 0);
  for_each_contact_within(runs, diagonals, [&](int above, int below) {
    const int a = root_of(above, first_runs), b = root_of(below, first_runs);
    first_runs[greater(a, b)] = lesser(a, b);
  });
  for (int& parent : first_runs) parent = first_runs[parent];  // which comes earlier, and is final already
}

Regions connect(std::span<const Run> runs) {
  std::vector<int> first_runs, covered(runs.size());  // covered: pixels with their own class above
  label_regions(runs, true, first_runs);
  for_each_contact_within(runs, false, [&](int above, int below) {
    covered[below] += lesser(runs[above].end, runs[below].end) - greater(runs[above].x, runs[below].x);
  });

  Regions regions;
  std::vector<double> crossings;
  for (int run = 0; run < int(runs.size()); ++run) {
    const int region = first_runs[run] == run ? int(regions.area.size()) : regions.of_run[first_runs[run]];
    regions.of_run.push_back(region);
    regions.area.resize(greater<size_t>(regions.area.size(), region + 1));
    crossings.resize(regions.area.size());
    regions.area[region] += runs[run].length();
    crossings[region] += 1 + runs[run].length() - covered[run];
  }
  for (size_t region = 0; region < crossings.size(); ++region) {
    regions.chord.push_back(2 * regions.area[region] / crossings[region]);
  }
  return regions;
}

}  // namespace nephos
