// The exact network as it is trained and stored: a Gaussian kernel on every pattern (Specht, 1990).
#pragma once

#include <vector>

#include "core/pnn/projection.h"

namespace nephos {

constexpr int kMaxPatterns = 250'000;
constexpr int kMaxPatternValues = 17'000'000;  // which always fit in a model's file, at up to 31 bytes each
constexpr double kMinSigma = 1e-6, kMaxSigma = 1e6;

struct Pnn {
  struct Class {
    double prior = 1;             // relative to the others
    std::vector<float> patterns;  // a row of features each
    bool operator==(const Class&) const = default;
  };

  int features = 0;
  std::vector<Class> classes;         // in the model's order
  Projection projection;              // from features to coordinates
  std::vector<double> centre, scale;  // distances are taken between (coordinate − centre) / scale
  double sigma = 1;
  // The natural logarithm of Σ prior × mean kernel, with priors that add up to 1, that 99% of held-out
  // training pixels reached. A pixel below it is unlike any pattern.
  double familiar_density = 0;

  int coordinates() const { return projection.outputs(features); }
  int pattern_count(size_t of_class) const { return int(classes[of_class].patterns.size() / features); }
  int pattern_count() const;

  // Sets centre and scale to the patterns' mean and standard deviation; a constant gets scale 1.
  void standardise();
  void validate() const;
};

}  // namespace nephos
