#pragma once

#include <gdal_priv.h>

namespace nephos {

// Refuses an ENVI or classic netCDF file that is cut short, also behind a VRT. Other drivers fail by
// themselves, but these would give zeros.
void require_whole(GDALDataset& dataset);

}  // namespace nephos
