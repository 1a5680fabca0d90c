// Where an image's pixels lie on the ground, whatever its kind of georeference.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include <ogr_core.h>

#include "geo/place/lattice.h"
#include "geo/scene/source.h"

namespace nephos {

inline Point applied(const std::array<double, 6>& affine, Point point) {
  const auto [x, xx, xy, y, yx, yy] = affine;
  return {x + point.x * xx + point.y * xy, y + point.x * yx + point.y * yy};
}

// An image without a georeference lies at its pixel coordinates. Not for two threads at once.
class Placement {
 public:
  Placement(const Georeference& georeference, const Rect& bounds, const std::string& name);
  explicit Placement(const Source& image) : Placement(image.georeference, image.bounds, image.name) {}

  const std::string& crs() const { return crs_; }
  const Surface& surface() const { return surface_; }
  // Both give NaN where there is no such point. Longitudes run on across a seam, and to_pixel() takes them as
  // they are.
  Point to_ground(Point pixel) const;
  Point to_pixel(Point place) const;
  // The same place, with the longitude that is nearest to the image's middle.
  Point nearest(Point place) const;

  // A box around the image in another CRS. It is infinite if some of the image has no place there.
  OGREnvelope footprint(const std::string& crs) const;
  bool meets(const Placement& other) const;

 private:
  Point transform(bool inverse, Point point) const;

  Rect bounds_;
  std::string crs_;
  Surface surface_;
  std::optional<Lattice> lattice_;  // for more control points than a spline can take
  std::shared_ptr<void> transformer_;
  // Around the transformer. GDAL takes the control points of a long, slanted strip for a line, so it is given
  // them squared up.
  std::array<double, 6> square_up_{0, 1, 0, 0, 0, 1}, slant_ = square_up_;
  double middle_ = 0;  // the image's longitude
};

// From the pixels of one image to those of another. If either has no CRS, it is taken to have the other's.
class PixelTransfer {
 public:
  PixelTransfer(const Placement& from, const Placement& to)
      : from_(from), to_(to), reprojection_(from.crs(), to.crs()) {}
  Point operator()(Point pixel) const;

 private:
  Placement from_, to_;
  Reprojection reprojection_;
};

// In metres on the ground, from one row to the next at the image's middle: unlike a pixel's width, that is
// the same across a swath or a grid in degrees. A geostationary grid counts as at nadir. `nominal` leaves out
// every map's distortion. Nothing without a CRS.
std::optional<double> pixel_size(const Source& image, bool nominal = false);

}  // namespace nephos
