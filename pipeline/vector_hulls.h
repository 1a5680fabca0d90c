// Hulls of the geometries of a vector layer.
#pragma once

#include <string>

#include "pipeline/devices.h"

namespace nephos {

struct VectorHullOptions {
  enum class Grouping { kAll, kFeature, kValue };

  Grouping grouping = Grouping::kAll;
  std::string layer, field;  // the field groups for kValue, and is copied for kFeature
  Device device = Device::kAuto;
};

// Returns how many hulls it wrote.
size_t write_vector_hulls(const std::string& input, const std::string& path, const VectorHullOptions& options,
                          const Log& log);

}  // namespace nephos
