// The pairs or the runs of one zone at one offset, counted as its rows go by.
#pragma once

#include "core/runs.h"
#include "core/texture/cpu/level_plane.h"
#include "core/texture/pair_counts.h"
#include "core/texture/run_lengths.h"

namespace nephos {

struct Zone {
  Zone() = default;
  // They may overlap, and be in any order.
  explicit Zone(std::vector<Run> runs);

  RunRows rows;
  Rect box;
};

// `plane` has rows `top` to `bottom` − 1 of the zone, and as many above as the offset spans.
void count_pairs(const Zone& zone, Offset offset, const cpu::LevelPlane& plane, int top, int bottom,
                 PairCounts& pairs);

class ZoneRunCounts {
 public:
  // As count_pairs(), for all the rows in turn.
  void add_rows(const Zone& zone, Offset along, const cpu::LevelPlane& plane, int top, int bottom);
  // After the last.
  Sums sums() const;

 private:
  std::vector<int> lengths_;  // of the runs that end at each pixel of the latest rows, which take turns
  RunCounts counts_;
  RunTerms terms_{};
  double pixels_ = 0;
};

}  // namespace nephos
