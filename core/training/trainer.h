// From labelled samples to a model, and an estimate of how it will do elsewhere.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/model/model.h"
#include "core/texture/point_texture.h"
#include "core/training/assessment.h"
#include "core/training/candidates.h"
#include "core/training/metric.h"

namespace nephos {

// A row of the recipe's features for each sample.
using FeatureReader =
    std::function<std::vector<float>(const std::vector<Sample>&, const Recipe&, PointTexture::Mode)>;

struct TrainingOptions {
  std::vector<Feature> features;  // if empty, they are chosen within `bounds`
  SearchBounds bounds;            // with the bands always set
  std::optional<int> levels;
  std::map<int, Range> ranges;
  std::optional<double> sigma;
  std::map<int, double> priors;  // by code; if empty, equal
  uint64_t seed = 0;
  bool cross_validate = true;  // needless where separate images will assess the model
};

struct Training {
  enum class Held { kAreas, kScenes, kSeparateImages };

  Model model;  // with class codes, but no names or colours
  Assessment assessment;
  Held held = Held::kAreas;
  bool selected = false;  // whether the features were chosen
  std::vector<BandwidthPoint> curve;
  std::vector<Sample> patterns;  // in the model's order
};

Training train(std::vector<Sample> samples, const TrainingOptions& options, const FeatureReader& read,
               const std::function<void(double)>& progress);

// Samples of classes that the model lacks are left out.
Assessment assess(const Model& model, const std::vector<Sample>& samples, const FeatureReader& read);

}  // namespace nephos
