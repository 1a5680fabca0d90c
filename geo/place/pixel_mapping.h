#pragma once

#include <memory>
#include <string>

#include "geo/place/crs.h"
#include "geo/scene/source.h"

namespace nephos {

inline Point applied(const std::array<double, 6>& affine, Point point) {
  const auto [x, xx, xy, y, yx, yy] = affine;
  return {x + point.x * xx + point.y * xy, y + point.x * yx + point.y * yy};
}

// Between an image's pixel coordinates and those of a CRS. If either has no CRS, it is taken to have the
// other's; an image without a georeference has its pixel coordinates.
class PixelMapping {
 public:
  explicit PixelMapping(const Source& image, const std::string& crs = "");

  const std::string& image_crs() const { return image_crs_; }
  // NaN where the point has no image.
  Point to_pixel(Point place) const;
  // In the image's own CRS. Across the date line, longitudes go beyond 180.
  Point to_ground(Point pixel) const;

 private:
  Point transform(bool inverse, Point point) const;

  std::string image_crs_;
  Surface surface_;
  Reprojection to_image_crs_;
  std::shared_ptr<void> transformer_;
  // Around the transformer. GDAL takes the control points of a long, slanted strip for a line, so it is given
  // them squared up.
  std::array<double, 6> square_up_{0, 1, 0, 0, 0, 1}, slant_ = square_up_;
  double middle_ = 0;  // the image's longitude
};

}  // namespace nephos
