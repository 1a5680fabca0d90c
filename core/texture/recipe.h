// Everything that decides the value of a feature.
#pragma once

#include <cmath>
#include <map>
#include <vector>

#include "core/texture/feature.h"
#include "core/texture/sums.h"

namespace nephos {

// In physical values.
struct Range {
  double low = 0, high = 0;
  bool operator==(const Range&) const = default;
};

// The grey level of a physical value, clamped to the range.
NEPHOS_INLINE Level quantise(double value, Range range, int levels) {
  const double level = range.high > range.low ? (value - range.low) * levels / (range.high - range.low) : 0;
  return value == value ? Level(lesser(greater(level, 0.0), levels - 1.0)) : kInvalidLevel;
}

// The `pixel` feature: no-data where float32 cannot hold the value.
NEPHOS_INLINE float pixel_feature(double value) {
  const auto rounded = float(value);
  return rounded - rounded == 0 ? rounded : NAN;
}

struct Recipe {
  std::vector<Feature> features;
  int levels = 32;
  std::map<int, Range> ranges;  // for each of textured_bands()

  // Ascending: all the bands that are read, and those that are cut into levels.
  std::vector<int> bands() const;
  std::vector<int> textured_bands() const;
  // How far from a pixel its windows extend.
  Radius reach() const;
  void validate() const;
};

}  // namespace nephos
