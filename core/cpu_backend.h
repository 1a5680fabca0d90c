// The SIMD + OpenMP back end.
#pragma once

#include <memory>
#include <string>

#include "core/backend.h"
#include "core/pnn/network.h"

namespace nephos::cpu {

std::unique_ptr<Extractor> make_extractor(const Recipe& recipe);
// For a single network. Without `prune`, every pattern is evaluated for every pixel: the baseline of the
// benchmarks.
std::unique_ptr<NetworkClassifier> make_classifier(const Model& model, const Rejection& rejection = {},
                                                   bool prune = true);

// For either kind of model. A committee may take `memory` for its own work.
std::unique_ptr<Classifier> make_predictor(const Model& model, const Rejection& rejection, size_t memory);
std::unique_ptr<Extractor> make_extractor(const Model& model, size_t memory);

int thread_count();
// Such as "2 threads, AVX2".
std::string description();

}  // namespace nephos::cpu
