#include "core/texture/zones/zone_counts.h"

#include <tuple>
#include <utility>

namespace nephos {
namespace {

// Calls use(x, count) for the stretches of row y that have a pixel of the zone one step back, which is not
// below.
template <class Use>
void for_each_stretch(const Zone& zone, int y, Offset step, Use use) {
  for (const Run& run : zone.rows.row(y)) {
    for_each_part(zone.rows.row(y - step.dy), {y, run.x - step.dx, run.end - step.dx, 0},
                  [&](const Run& behind) { use(behind.x + step.dx, behind.length()); });
  }
}

}  // namespace

Zone::Zone(std::vector<Run> runs) {
  if (runs.empty()) return;
  sort_by_row(runs);
  rows.top = runs.front().y;
  rows.runs.reserve(runs.size()), rows.starts.reserve(runs.back().y - rows.top + 2);
  int left = INT32_MAX, right = 0;
  for (const Run& run : runs) {
    while (rows.bottom() < run.y) rows.end_row();
    const bool joins = rows.runs.size() > rows.starts.back() && rows.runs.back().end >= run.x;
    joins ? void(rows.runs.back().end = greater(rows.runs.back().end, run.end)) : rows.runs.push_back(run);
    left = lesser(left, run.x), right = greater(right, run.end);
  }
  rows.end_row();
  box = {left, rows.top, right - left, rows.bottom() - rows.top};
}

void count_pairs(const Zone& zone, Offset offset, const cpu::LevelPlane& plane, int top, int bottom,
                 PairCounts& pairs) {
  // No statistic changes if all pairs are turned round.
  const Offset step = downwards(offset);
  for (int y = top; y < bottom; ++y) {
    for_each_stretch(zone, y, step, [&](int x, int count) {
      pairs.add(plane.right_from(x - step.dx, y - step.dy), plane.right_from(x, y), count);
    });
  }
}

void ZoneRunCounts::add_rows(const Zone& zone, Offset along, const cpu::LevelPlane& plane, int top,
                             int bottom) {
  const Offset step = downwards(along);
  const Rect box = zone.box;
  const int kept = lesser(step.dy + 1, box.rows);
  lengths_.resize(size_t(kept) * box.cols);
  const auto lengths_at = [&](int x, int y) {
    return &lengths_[size_t((y - box.y) % kept) * box.cols + x - box.x];
  };
  // The runs that no later pixel has taken over.
  const auto close_row = [&](int y) {
    for (const Run& run : zone.rows.row(y)) {
      const Level* const levels = plane.right_from(run.x, y);
      const int* const lengths = lengths_at(run.x, y);
      RunTerms sum{};
      for (int i = 0; i < run.length(); ++i) {
        if (lengths[i] == 0 || levels[i] == kInvalidLevel) continue;
        counts_.add(levels[i], lengths[i]), pixels_ += lengths[i];
        const RunTerms terms = run_terms(levels[i], lengths[i]);
        for (int t = 0; t < kRunTerms; ++t) sum[t] += terms[t];
      }
      for (int t = 0; t < kRunTerms; ++t) terms_[t] += sum[t];
    }
  };
  for (int y = top; y < bottom; ++y) {
    for (const Run& run : zone.rows.row(y)) std::fill_n(lengths_at(run.x, y), run.length(), 1);
    for_each_stretch(zone, y, step, [&](int x, int count) {
      const Level *own = plane.right_from(x, y), *behind = plane.right_from(x - step.dx, y - step.dy);
      int *length = lengths_at(x, y), *earlier = lengths_at(x - step.dx, y - step.dy);
      for (int i = 0; i < count; ++i) {
        const int taken = own[i] == behind[i] ? earlier[i] : 0;
        length[i] += taken, earlier[i] -= taken;
      }
    });
    close_row(y - step.dy);
  }
  for (int y = bottom - step.dy; bottom == box.bottom() && y < bottom; ++y) close_row(y);
}

Sums ZoneRunCounts::sums() const {
  Sums sums{};
  sums[kPairs] = pixels_;
  std::ranges::copy(terms_, &sums[kShort]);
  counts_.store(sums.data());
  return sums;
}

}  // namespace nephos
