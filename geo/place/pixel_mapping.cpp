#include "geo/place/pixel_mapping.h"

#include <gdal_alg.h>

#include "geo/gdal_support.h"

namespace nephos {

PixelMapping::PixelMapping(const Source& image, const std::string& crs)
    : image_crs_(image.georeference.ground_crs()),
      surface_(surface_of(image_crs_)),
      to_image_crs_(crs, image.georeference.known() ? image_crs_ : "") {
  if (!image.georeference.known()) return;
  const GdalErrors errors;
  CPLStringList options;
  // A swath bends too much for a polynomial. The spline's cost grows with the cube of the points.
  const size_t points = image.georeference.control_points.size();
  if (points > 0)
    options.SetNameValue("METHOD", points >= 10 && points <= 1000 ? "GCP_TPS" : "GCP_POLYNOMIAL");
  if (image.georeference.transform) options.SetNameValue("METHOD", "GEOTRANSFORM");
  Georeference squared = image.georeference.unbroken();
  if (auto fit = squared.nearest_transform();
      points > 0 && fit && GDALInvGeoTransform(fit->data(), square_up_.data()))
    slant_ = *fit;
  for (Georeference::ControlPoint& point : squared.control_points) {
    const Point place = applied(square_up_, {point.x, point.y});
    point.x = place.x, point.y = place.y;
  }
  const auto dataset = memory_dataset({0, 0, 1, 1}, squared);
  void* made = GDALCreateGenImgProjTransformer2(dataset.get(), nullptr, options.List());
  errors.require(made != nullptr, "Cannot relate coordinates to the pixels of ", image.name);
  transformer_.reset(made, GDALDestroyGenImgProjTransformer);
  middle_ = to_ground({image.bounds.cols / 2.0, image.bounds.rows / 2.0}).x;
}

Point PixelMapping::to_pixel(Point place) const {
  to_image_crs_.apply({&place, 1});
  if (transformer_ && surface_.geographic() && std::abs(place.x - middle_) > surface_.turn() / 2 &&
      std::abs(place.x) <= surface_.turn())
    place.x += place.x < middle_ ? surface_.turn() : -surface_.turn();
  return transform(true, applied(square_up_, place));
}

Point PixelMapping::to_ground(Point pixel) const { return applied(slant_, transform(false, pixel)); }

Point PixelMapping::transform(bool inverse, Point point) const {
  double z = 0;
  int placed = 1;
  if (transformer_) GDALGenImgProjTransform(transformer_.get(), inverse, 1, &point.x, &point.y, &z, &placed);
  return placed && std::isfinite(point.x + point.y) ? point : Point{NAN, NAN};
}

}  // namespace nephos
