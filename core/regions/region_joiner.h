// Joins the pieces of regions that were tracked strip by strip. It holds only those that reach the last row.
#pragma once

#include "core/regions/region_tracker.h"

namespace nephos {

class RegionJoiner {
 public:
  RegionJoiner(RasterGrouping grouping, bool diagonals, RegionTracker::Done done)
      : grouping_(grouping), diagonals_(diagonals), done_(std::move(done)) {}

  // Every strip in turn, with its outlines that are not whole.
  void add_strip(const Rect& strip, std::vector<Outline> pieces);
  // Classes are done now, by ascending code.
  void finish();

 private:
  RasterGrouping grouping_;
  bool diagonals_;
  RegionTracker::Done done_;
  std::map<int, Outline> classes_;
  std::vector<Outline> open_;
};

}  // namespace nephos
