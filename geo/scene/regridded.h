#pragma once

#include "geo/scene/source.h"

namespace nephos {

// Whether two images have the same pixels. One without a georeference need only be of the same size.
bool same_grid(const Source& a, const Source& b);

// A class raster on the pixels of `grid`, each of which takes the class under its centre. That is the raster
// itself if the pixels coincide.
std::shared_ptr<Source> on_grid_of(const Source& grid, std::shared_ptr<Source> classes);

}  // namespace nephos
