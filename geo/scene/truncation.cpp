#include "geo/scene/truncation.h"

#include "geo/gdal_support.h"
#include "geo/products/netcdf.h"

namespace nephos {
namespace {

void require_size(const std::string& file, double bytes) {
  if (VSIStatBufL status; VSIStatL(file.c_str(), &status) == 0 && double(status.st_size) < bytes)
    fail(file, " is cut short: it has ", status.st_size, " bytes, and its header needs ", int64_t(bytes));
}

}  // namespace

void require_whole(GDALDataset& dataset) {
  const GdalErrors quiet;
  if (is_of_driver(dataset, {"ENVI"}) &&
      std::atoi(metadata(dataset, "file_compression", "ENVI").c_str()) == 0) {
    const double line = double(dataset.GetRasterXSize()) * dataset.GetRasterCount() *
                        GDALGetDataTypeSizeBytes(dataset.GetRasterBand(1)->GetRasterDataType());
    require_size(dataset.GetDescription(), CPLAtof(metadata(dataset, "header_offset", "ENVI").c_str()) +
                                               line * dataset.GetRasterYSize());
  }
  if (!is_of_driver(dataset, {"netCDF", "VRT"})) return;
  for (const std::string& file : files_of(dataset)) {
    if (is_of_driver(dataset, {"netCDF"})) {
      require_size(file, classic_netcdf_bytes(file));
    } else if (file != dataset.GetDescription() &&
               !CPLString(file).tolower().endsWith(".tif")) {  // a mosaic has thousands of those
      const GDALDatasetUniquePtr part(GDALDataset::Open(file.c_str(), GDAL_OF_RASTER));
      if (part && is_of_driver(*part, {"ENVI", "netCDF"})) require_whole(*part);
    }
  }
}

}  // namespace nephos
