// Rasters of classes as runs of pixels, and the regions that they connect into.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

namespace nephos {

struct Run {
  int y, x, end;  // pixels x to end − 1 of row y
  int code;

  int length() const { return end - x; }
  bool operator==(const Run&) const = default;
};

// The runs of consecutive rows, ascending in y and then x.
struct RunRows {
  int top = 0;
  std::vector<Run> runs = {};
  std::vector<size_t> starts{0};  // of each row, and one more

  int bottom() const { return top + int(starts.size()) - 1; }
  // Empty for a row that is not among them.
  std::span<const Run> row(int y) const {
    if (y < top || y >= bottom()) return {};
    return {runs.data() + starts[y - top], runs.data() + starts[y - top + 1]};
  }
  // Adds to the unfinished row, and lengthens its last run if this continues it.
  void append(const Run& run) {
    const bool continues =
        runs.size() > starts.back() && runs.back().end == run.x && runs.back().code == run.code;
    continues ? void(runs.back().end = run.end) : runs.push_back(run);
  }
  void end_row() { starts.push_back(runs.size()); }
};

// By y and then x, for items whose rows have few gaps between them.
template <class Item>
void sort_by_row(std::vector<Item>& items) {
  const auto before = [](const Item& a, const Item& b) { return a.y < b.y || (a.y == b.y && a.x < b.x); };
  if (std::ranges::is_sorted(items, before)) return;
  const auto [top, last] = std::ranges::minmax(items, {}, &Item::y);
  std::vector<size_t> next(last.y - top.y + 2);
  for (const Item& item : items) ++next[item.y - top.y + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<Item> sorted(items.size());
  for (const Item& item : items) sorted[next[item.y - top.y]++] = item;
  for (size_t start = 0; const size_t end : next) {
    std::sort(sorted.data() + start, sorted.data() + end, before);
    start = end;
  }
  items.swap(sorted);
}

// Calls touch(i, j) for each above[i] and below[j] that share a column, or with `diagonals` a corner. Both
// ascend in x.
template <class Touch>
void for_each_overlap(std::span<const Run> above, std::span<const Run> below, bool diagonals, Touch touch) {
  const int slack = diagonals ? 1 : 0;
  size_t first = 0;
  for (size_t j = 0; j < below.size(); ++j) {
    while (first < above.size() && above[first].end + slack <= below[j].x) ++first;
    for (size_t i = first; i < above.size() && above[i].x < below[j].end + slack; ++i) touch(i, j);
  }
}

// The same for those of one class.
template <class Touch>
void for_each_contact(std::span<const Run> above, std::span<const Run> below, bool diagonals, Touch touch) {
  for_each_overlap(above, below, diagonals, [&](size_t i, size_t j) {
    if (above[i].code == below[j].code) touch(i, j);
  });
}

// Calls use(part) for each run of a row, cut to the columns of `within`.
template <class Use>
void for_each_part(std::span<const Run> row, const Run& within, Use use) {
  for (auto run = std::ranges::upper_bound(row, within.x, {}, &Run::end);
       run != row.end() && run->x < within.end; ++run)
    use(Run{run->y, std::max(run->x, within.x), std::min(run->end, within.end), run->code});
}

// In a forest of merged sets, whose paths this shortens.
template <class Index>
Index root_of(Index member, std::vector<Index>& parent) {
  while (parent[member] != member) member = parent[member] = parent[parent[member]];
  return member;
}

// For each run, the index of the first run of its region. `runs` ascend in y, then x.
void label_regions(std::span<const Run> runs, bool diagonals, std::vector<int>& first_runs);

struct Regions {
  std::vector<int> of_run;  // numbered from 0 in order of appearance
  // For each region: its pixels, and the mean length of the rows and columns of pixels that cross it.
  std::vector<double> area, chord;
};

// `runs` ascend in y, then x. Pixels connect to their eight neighbours.
Regions connect(std::span<const Run> runs);

}  // namespace nephos
