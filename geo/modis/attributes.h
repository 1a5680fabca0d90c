#pragma once

#include "geo/scene/declared.h"

namespace nephos::modis {

// For a band of a MODIS product that GDAL has opened, or a copy of one. Returns whether it is such.
bool read_attributes(GDALRasterBand& band, Declared& found);

}  // namespace nephos::modis
