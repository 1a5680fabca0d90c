// A trained network with its whole recipe. docs/model.md describes the file.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/colour.h"
#include "core/pnn/model_input.h"
#include "core/pnn/projection.h"
#include "core/texture/recipe.h"

namespace nephos {

constexpr int kMaxClassCode = 65534;  // a palette needs 16-bit codes, and no-data takes one
constexpr int kMaxClasses = 1000;
constexpr int kMaxModelFeatures = 256;
constexpr int kMaxPatterns = 250'000;
constexpr size_t kMaxModelBytes = size_t{512} << 20;
constexpr int kMaxPatternValues = 17'000'000;  // which always fit in that, at up to 31 bytes each
constexpr double kMinSigma = 1e-6, kMaxSigma = 1e6;

struct PatternClass {
  int code = 0;
  std::string name;
  Colour colour{};
  double prior = 1;             // relative to the others
  std::vector<float> patterns;  // a row of features each

  bool operator==(const PatternClass&) const = default;
};

struct Model {
  ModelInput input;
  Recipe recipe;
  Projection projection;              // from features to coordinates
  std::vector<double> centre, scale;  // distances are taken between (coordinate − centre) / scale
  double sigma = 1;
  // The natural logarithm of Σ prior × mean kernel, with priors that add up to 1, that 99% of held-out
  // training pixels reached. A pixel below it is unlike any pattern.
  double familiar_density = 0;
  std::vector<PatternClass> classes;  // by ascending code

  int dimensions() const { return int(recipe.features.size()); }
  int coordinates() const { return projection.outputs(dimensions()); }
  int pattern_count(const PatternClass& of) const { return int(of.patterns.size() / dimensions()); }
  int pattern_count() const;
  // The label of unclassified pixels: 0, unless that is a class.
  int nodata_code() const;

  // Sets centre and scale to the patterns' mean and standard deviation; a constant gets scale 1.
  void standardise();
  void validate() const;
};

std::string to_json(const Model& model);
Model model_from_json(std::string_view json);

}  // namespace nephos
