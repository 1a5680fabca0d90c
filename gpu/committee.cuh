// The committee on the GPU.
#pragma once

#include "gpu/backend.h"

namespace nephos::gpu {

std::unique_ptr<Classifier> make_committee(const Model& model, const Rejection& rejection,
                                           const Options& options);
std::unique_ptr<Extractor> make_committee_extractor(const Model& model, const Options& options);

}  // namespace nephos::gpu
