// Reads strips of a map for a RegionTracker, and measures their runs. Each thread has its own.
#pragma once

#include "geo/place/ground.h"
#include "pipeline/maps/class_map.h"

namespace nephos {

class StripReader {
 public:
  StripReader(const ClassMap& map, const Ground& ground) : map_(map), areas_(ground) {}

  RunRows read(const Rect& strip, const std::set<int>& only) { return map_.read(strip, only, block_); }
  // Of a run of the strip that was read last.
  Totals operator()(const Run& run) {
    Totals totals{areas_(run)};
    if (map_.threshold) map_.threshold->add_values(block_, run, totals);
    return totals;
  }

 private:
  const ClassMap& map_;
  Ground::Areas areas_;
  Block block_;
};

}  // namespace nephos
