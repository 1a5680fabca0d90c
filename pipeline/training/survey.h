// One pass over a training set, for all that must be known before features are computed.
#pragma once

#include <set>

#include "core/texture/auto_range.h"
#include "core/training/pixel_sampler.h"
#include "pipeline/training/scenes.h"

namespace nephos {

// What the images hold, whatever their labels.
struct Overview {
  static constexpr size_t kGroundPixels = 4096;

  std::vector<float> probed;  // a row of the bands for each probe
  std::set<int> empty_bands;  // in an image that has others
  bool met_fill = false;
  std::vector<PixelSampler::Pixel> ground;
  std::map<int, std::optional<Range>> ranges;
  std::shared_ptr<const std::map<int, RangeSampler>> values;  // that the ranges are of
  std::map<int, std::set<std::string>> pixel_types;
  std::map<int, std::set<double>> magnitudes;  // of each image's largest values, unless they are bytes
  std::set<double> pixel_sizes;
};

struct Survey : Overview {
  static constexpr size_t kClassPixels = 64;

  // `probes` count their images from 0. With the overview of an earlier survey, only what is labelled is
  // read.
  Survey(const Scenes& scenes, const BandsRead& read, const std::vector<ImagePixel>& probes,
         const Overview* known = nullptr);

  // Warns of the labels that were left out, and refuses a set without any.
  void report(const Scenes& scenes, const Log& log) const;

  std::vector<LabelledPixels> labelled;  // where enough bands are valid
  std::map<int, double> pixels;          // those, by class
  std::map<int, double> drawn;           // the same with invalid pixels
  std::map<int, PixelSampler> of_class;
  size_t contested = 0, shapes = 0, unused_shapes = 0;
};

}  // namespace nephos
