// Which of an image's bands are those that a model, or a first image, has.
#pragma once

#include "core/model/model_input.h"
#include "geo/scene/source.h"

namespace nephos {

constexpr const char* kRemedy =
    ": convert the image, or train on images like it (-force 1 goes on regardless)";

// The bands, their names and units, and the processing.
ModelInput input_of(const Source& image);

// Puts the image's bands in the order of `wanted`: by name if both have names in common, and else as they
// are. Refuses other bands and, unless `force`, other units and processing. `owner` is as in "the model".
void match_bands(const ModelInput& wanted, const std::vector<int>& needed, const std::string& owner,
                 Source& image, bool force);

}  // namespace nephos
