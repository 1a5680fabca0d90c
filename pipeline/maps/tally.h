// How much of each class lies in each zone of a map.
#pragma once

#include <functional>
#include <map>

#include "geo/place/ground.h"
#include "pipeline/maps/class_map.h"

namespace nephos {

struct Extent {
  int64_t pixels = 0;
  double area = 0;  // on the ground

  void add(const Extent& other) { pixels += other.pixels, area += other.area; }
};

using Census = std::map<int, Extent>;  // by class

// The zones' pixels in a strip, as runs whose code is the zone. They may overlap. Any thread may call it.
using ZoneRuns = std::function<std::vector<Run>(const Rect& strip)>;
// For runs that are all known.
ZoneRuns zone_runs(std::vector<Run> runs);

struct Tally {
  Census whole;
  std::map<int, Census> zones;  // those that have a pixel of some class
};

// Refuses a map of more than kMaxClasses. `observe` is shown each strip, on any thread.
Tally tally(const ClassMap& map, const Ground& ground, const ZoneRuns& zones, const Progress& progress,
            const std::function<void(const RunRows&)>& observe = {});

void require_few_classes(size_t count, const std::string& raster);
Extent total_of(const Census& census);

}  // namespace nephos
