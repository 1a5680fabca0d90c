// From labelled samples to a single network on given features, and an estimate of how it will do elsewhere.
#pragma once

#include <functional>
#include <vector>

#include "core/training/training.h"

namespace nephos {

// A row of the recipe's features for each sample.
using FeatureReader = std::function<std::vector<float>(const std::vector<Sample>&, const Recipe&)>;

// Every sample becomes a pattern. Cross-validation is needless where separate images will assess the model.
Training train_network(std::vector<Sample> samples, const Recipe& recipe, const TrainingOptions& options,
                       bool cross_validate, const FeatureReader& read,
                       const std::function<void(double)>& progress);

// Samples of classes that the model lacks are left out.
Assessment assess_network(const Model& model, const std::vector<Sample>& samples, const FeatureReader& read);

}  // namespace nephos
