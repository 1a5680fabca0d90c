// OTB's own reader converts every pixel, and drops scale, offset, masks and rotation.
#pragma once

#include <gdal_priv.h>

#include "geo/scene/source.h"

namespace nephos {

// Of the bands at `indices`, which count from 0.
std::shared_ptr<Source> gdal_source(const std::string& name, GDALDatasetUniquePtr dataset,
                                    const std::vector<unsigned>& indices);

// Of level 1B. A source gives them as reflectance.
bool holds_modis_counts(GDALRasterBand& band);

}  // namespace nephos
