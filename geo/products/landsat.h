#pragma once

#include "geo/products/products.h"

namespace nephos {

// By the MTL file beside the bands: reflectance and temperature where it has their factors, and else
// radiance. Without that file the counts stay. The panchromatic band is left out, since it would quadruple
// the pixels.
void add_landsat(const std::vector<BandFile>& files, Stack& stack);

}  // namespace nephos
