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
struct Quantiser {
  Range range;
  int levels;
  const double* cuts = nullptr;  // for uneven steps: the least value of each level but the first

  NEPHOS_INLINE Level operator()(double value) const {
    if (value != value) return kInvalidLevel;
    if (cuts) {
      int level = 0;
      for (int left = levels; left > 1; left -= left / 2)
        level += value >= cuts[level + left / 2 - 1] ? left / 2 : 0;
      return Level(level);
    }
    const double level = range.high > range.low ? (value - range.low) * levels / (range.high - range.low) : 0;
    return Level(lesser(greater(level, 0.0), levels - 1.0));
  }
};

// Uneven steps between the levels of a band.
struct Steps {
  std::string spacing;  // how they were made: logarithmic, quantile or given
  std::vector<double> cuts;
};

// The `pixel` feature: no-data where float32 cannot hold the value.
NEPHOS_INLINE float pixel_feature(double value) {
  const auto rounded = float(value);
  return rounded - rounded == 0 ? rounded : NAN;
}

struct Recipe {
  std::vector<Feature> features;
  int levels = 32;
  std::map<int, Range> ranges;       // for each of textured_bands()
  std::map<int, Steps> uneven = {};  // for some of those

  // Ascending: all the bands that are read, and those that are cut into levels.
  std::vector<int> bands() const;
  std::vector<int> textured_bands() const;
  // How far from a pixel its windows extend.
  Radius reach() const;
  Quantiser quantiser(int band) const {
    return {ranges.at(band), levels, uneven.contains(band) ? uneven.at(band).cuts.data() : nullptr};
  }
  // For windows, and for zones.
  void validate() const;
  void validate_levels() const;
};

}  // namespace nephos
