// Sentinel-2's counts are reflectance × 10,000, plus 1,000 from processing baseline 04.00 on. 0 is no-data.
#pragma once

#include "geo/products/products.h"

namespace nephos {

// By the metadata of the SAFE folder that the files are in. Outside one, the counts stay.
void add_sentinel2(const std::vector<BandFile>& files, Stack& stack);

// For a band from GDAL's SENTINEL2 driver, or a copy of one. Returns whether it is such.
bool read_sentinel2(GDALRasterBand& band, Declared& found);

// Empty unless the type is such as S2MSI2A.
std::map<std::string, std::string> sentinel2_processing(const std::string& product_type);

}  // namespace nephos
