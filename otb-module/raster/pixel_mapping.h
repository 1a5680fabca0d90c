#pragma once

#include <memory>
#include <string>

#include "otb-module/raster/georeference.h"

namespace nephos {

// Between an image's pixel coordinates and those of a CRS, east first. If either has no CRS, it is taken to
// have the other's; an image without a georeference has its pixel coordinates.
class PixelMapping {
 public:
  PixelMapping(const Georeference& image, const std::string& crs, const std::string& image_name);

  // In place. They return false where the point has no image.
  bool to_pixel(double& x, double& y) const { return transform(true, x, y); }
  bool to_ground(double& x, double& y) const { return transform(false, x, y); }

 private:
  bool transform(bool inverse, double& x, double& y) const;

  std::shared_ptr<void> transformer_;
};

}  // namespace nephos
