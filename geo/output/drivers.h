// The formats of outputs.
#pragma once

#include <filesystem>

#include <gdal_priv.h>

namespace nephos {

// The first driver that writes files with this one's extension. `kind` is GDAL_DCAP_RASTER or
// GDAL_DCAP_VECTOR.
GDALDriver* driver_for(const std::filesystem::path& file, const char* kind);

}  // namespace nephos
