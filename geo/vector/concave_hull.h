#pragma once

#include "core/regions/polygons.h"

namespace nephos {

// Replaces the polygons of a region, in pixel coordinates, with one that holds them all and has no hole. A
// `ratio` of 1 gives the convex hull, and one near 0 follows the region closely.
void make_concave_hull(Polygons& region, double ratio);

}  // namespace nephos
