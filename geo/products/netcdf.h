// What GDAL's rasters do not show of a netCDF file.
#pragma once

#include "geo/products/products.h"

namespace nephos {

// A file that is no netCDF has no variables.
class NetcdfFile {
 public:
  explicit NetcdfFile(const std::string& path);

  std::shared_ptr<GDALMDArray> variable(const std::string& name) const;
  bool has(const std::string& name) const { return variable(name) != nullptr; }
  // Nothing if it is missing or its fill value.
  std::optional<double> scalar(const std::string& name) const;
  // Of all its variables' values.
  double bytes() const;

 private:
  GDALDatasetUniquePtr dataset_;
  std::shared_ptr<GDALGroup> root_;
};

// The least size of a whole file in one of the classic formats; 0 for any other file.
double classic_netcdf_bytes(const std::string& path);

bool has_float_valid_range(GDALRasterBand& band);

// The measurements on the container's largest grid: no coordinates, angles or quality flags. Nothing if there
// are several and one has several planes, as a time series does.
std::optional<Stack> stack_of_variables(GDALDataset& container);

}  // namespace nephos
