// The formats of outputs.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <gdal_priv.h>

namespace nephos {

// The first driver that writes files with this one's extension. `kind` is GDAL_DCAP_RASTER or
// GDAL_DCAP_VECTOR.
GDALDriver* driver_for(const std::filesystem::path& file, const char* kind);

// An output replaces its whole file. So a GeoPackage or SQLite file may hold only the `own` layers and their
// styles.
void require_no_other_layers(const std::string& file, const std::vector<std::string>& own);

}  // namespace nephos
