// Tables of points, labels and legends, as spreadsheets save them.
#pragma once

#include <string>

#include <gdal_priv.h>

namespace nephos {

// By its extension.
bool is_table(const std::string& path);

// The separator may be a comma, a semicolon, a tab or a bar, and coordinates may have a decimal comma. Rows
// above the header, and empty ones, are skipped.
GDALDatasetUniquePtr open_table(const std::string& path);

// From the .prj file of the same name, if there is one. GDAL would read only that file's first line.
std::string crs_beside(const std::string& path);
// That, or else WGS 84 if the columns are named as longitude and latitude and most of the first rows could be
// those.
std::string table_crs(const std::string& path, OGRLayer& table);

}  // namespace nephos
