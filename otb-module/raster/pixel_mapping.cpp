#include "otb-module/raster/pixel_mapping.h"

#include <gdal_alg.h>

#include "otb-module/gdal_support.h"

namespace nephos {

PixelMapping::PixelMapping(const Georeference& image, const std::string& crs, const std::string& image_name) {
  if (!image.known()) return;
  const GdalErrors errors;
  CPLStringList options;
  if (!crs.empty() && (!image.crs.empty() || !image.transform)) options.SetNameValue("DST_SRS", crs.c_str());
  // A swath bends too much for a polynomial. The spline's cost grows with the cube of the points.
  const size_t points = image.control_points.size();
  if (points > 0)
    options.SetNameValue("METHOD", points >= 10 && points <= 1000 ? "GCP_TPS" : "GCP_POLYNOMIAL");
  if (image.transform) options.SetNameValue("METHOD", "GEOTRANSFORM");
  void* made =
      GDALCreateGenImgProjTransformer2(memory_dataset({0, 0, 1, 1}, image).get(), nullptr, options.List());
  errors.require(made != nullptr, "Cannot relate coordinates to the pixels of ", image_name);
  transformer_.reset(made, GDALDestroyGenImgProjTransformer);
}

bool PixelMapping::transform(bool inverse, double& x, double& y) const {
  double z = 0;
  int placed = 1;
  if (transformer_) GDALGenImgProjTransform(transformer_.get(), inverse, 1, &x, &y, &z, &placed);
  return placed && std::isfinite(x) && std::isfinite(y);
}

}  // namespace nephos
