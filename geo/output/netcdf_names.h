#pragma once

#include <string>
#include <vector>

namespace nephos {

// Renames the variables Band1 onwards, which GDAL cannot. Returns whether that went well.
bool name_netcdf_bands(const std::string& path, const std::vector<std::string>& names);

}  // namespace nephos
