// Swaths that come with a longitude and a latitude for each pixel.
#pragma once

#include "geo/place/georeference.h"

namespace nephos {

// As a grid of control points, which any output can carry: up to 900 for a small image and 10,000 for a large
// one. Unknown if the dataset has no such arrays.
Georeference from_geolocation_arrays(GDALDataset& dataset);

}  // namespace nephos
