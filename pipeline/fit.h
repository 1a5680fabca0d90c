// Whether an image is of the kind that a model was trained on.
#pragma once

#include "core/pnn/model.h"
#include "geo/scene/source.h"

namespace nephos {

// Pixels that differ by a greater factor have another texture.
constexpr double kResolutionTolerance = 1.5;
// Values that differ by a greater factor are on another scale.
constexpr double kBrightnessTolerance = 40;

inline double magnitude(Range range) { return greater(std::abs(range.low), std::abs(range.high)); }

// In metres, from one row to the next at the image's middle: unlike a pixel's width, that is the same across
// a swath or a grid in degrees. Nothing without a CRS.
std::optional<double> pixel_size(const Source& image);
// "uint8", "int16", "uint16", or "float" for all that can hold other values.
std::string pixel_type(Source& image, int band);

void require_same_bands(const Model& model, const Source& image);
// Refuses another resolution, or values on another scale.
void require_same_scale(const Model& model, Source& image);

}  // namespace nephos
