// Hulls of the regions of a class raster, and of the geometries of a vector layer.
#pragma once

#include <functional>
#include <set>
#include <string>

#include "core/hull/region_tracker.h"
#include "geo/scene/source.h"
#include "pipeline/devices.h"

namespace nephos {

struct RasterHullOptions {
  RasterGrouping grouping = RasterGrouping::kRegion;
  bool diagonals = true;
  int64_t min_pixels = 1;
  std::set<int> classes;  // empty for all
};

constexpr const char* kWithoutCrs = " has no CRS, so lengths and areas are in its own units, not in metres";

// Both return how many hulls they wrote. Progress is 0 once the file is open, and reaches 1 before it is put
// in place.
size_t write_raster_hulls(Source& classes, const std::string& path, const RasterHullOptions& options,
                          const Team& team, const std::function<void(double)>& progress);

struct VectorHullOptions {
  enum class Grouping { kAll, kFeature, kValue };

  Grouping grouping = Grouping::kAll;
  std::string layer, field;  // the field groups for kValue, and is copied for kFeature
  Device device = Device::kAuto;
};

size_t write_vector_hulls(const std::string& input, const std::string& path, const VectorHullOptions& options,
                          const Log& log);

}  // namespace nephos
