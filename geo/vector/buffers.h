// The pixels that lie within a distance of a shape, on the ground.
#pragma once

#include "geo/place/ground.h"

class OGRGeometry;

namespace nephos {

// Along a pixel's shorter side, at the image's middle.
double length_in_pixels(double metres, const Ground& ground, const Rect& image);

// Those of `window`, in no order. `part` is in pixels, and is used up. A distance below 0 shrinks a polygon.
std::vector<Run> pixels_within(double metres, OGRGeometry& part, const Ground& ground, const Rect& window);

}  // namespace nephos
