// The pixels of each feature of a layer, or of a buffer around it.
#pragma once

#include "core/texture/zones/zone_counts.h"
#include "geo/vector/shapes.h"

namespace nephos {

// `buffer` is in metres on the ground, or without a CRS in the image's units.
std::vector<Zone> zones_of(const Shapes& shapes, const Source& image, double buffer);

Zone whole_image(const Rect& bounds);

}  // namespace nephos
