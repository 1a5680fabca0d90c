// How a band's values are cut into grey levels: what the user has fixed, and the rest from a sample.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/texture/auto_range.h"

namespace nephos {

struct LevelChoice {
  std::optional<double> low, high;
  // In place of those: a minimum and a maximum, with any cuts between them.
  std::map<int, std::vector<double>> by_band = {};
  std::string spacing = "auto";  // or even, logarithmic or quantile

  bool needs_sample(int band) const { return !is_fixed(band) || (spacing == "quantile" && !has_cuts(band)); }
  // `automatic` is nothing where the band has no valid pixel.
  Range range(std::optional<Range> automatic, int band) const;
  // Sets the band's range and steps.
  void apply(const RangeSampler& sample, int band, Recipe& recipe) const;

 private:
  bool is_fixed(int band) const { return (low && high) || by_band.contains(band); }
  bool has_cuts(int band) const { return by_band.contains(band) && by_band.at(band).size() > 2; }
};

// From words such as 2:0:255.
std::map<int, std::vector<double>> parse_band_ranges(const std::vector<std::string>& words);

}  // namespace nephos
