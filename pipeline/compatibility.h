// Whether an image is of the kind that a model was trained on.
#pragma once

#include "core/model/model.h"
#include "geo/log.h"
#include "geo/scene/source.h"
#include "pipeline/ranks/team.h"

namespace nephos {

// Pixels that differ by a greater factor have another texture.
constexpr double kResolutionTolerance = 1.5;
// Values that differ by a greater factor are on another scale.
constexpr double kBrightnessTolerance = 40;

inline double magnitude(Range range) { return greater(std::abs(range.low), std::abs(range.high)); }

// "uint8", "int16", "uint16", or "float" for all that can hold other values.
std::string pixel_type(const Band& band);

// Matches the bands, and makes invalid what was in training.
void adapt_to(const Model& model, Source& image, bool force);
// Refuses an adapted image of another resolution or of other values. One of only zeros becomes no-data.
void require_alike(const Model& model, Source& image, const Team& team = {});
// What a model of format 1 gets wrong in an adapted image, and always did.
void warn_of_fill(const Model& model, Source& image, const Log& log);

}  // namespace nephos
