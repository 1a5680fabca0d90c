// What a model knows of the images that it was trained on, so that others can be matched to it or refused.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/texture/recipe.h"

namespace nephos {

struct BandScale {
  Range values;
  std::string type;  // of the pixels; empty if that varied
};

// Pixels that stand for all of the training images, in the bands that the model reads.
struct TypicalPixels {
  // `pixels` has a row of `bands` values for each. A few are kept, such that all are near one.
  static TypicalPixels of(std::span<const float> pixels, size_t bands);

  // To the nearest: the root mean square over the bands, in spreads.
  double distance(std::span<const float> pixel) const;

  std::vector<float> values;    // a row each
  std::vector<double> spreads;  // each band's standard deviation
  double limit = 0;             // a pixel at a greater distance is unlike the training images
};

struct ModelInput {
  int bands = 1;
  std::optional<Range> pixel_size;  // in metres
  std::map<int, BandScale> band_scales;

  // A model of format 1 has none of the rest, and was trained on values as they were read then.
  bool described = true;
  std::vector<std::string> band_names, band_units;  // none, or one for each band; empty where unknown
  std::map<std::string, std::string> processing;
  std::optional<double> nodata;
  bool keep_fill = false;
  TypicalPixels typical;
};

}  // namespace nephos
