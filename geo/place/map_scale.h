// How a map projection stretches the ground, measured on the CRS's own ellipsoid.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "geo/place/crs.h"

namespace nephos {

// Threads may share one.
class MapScale {
 public:
  // Null unless the CRS is projected. Between the corners, which may be equal, the scale comes from a
  // lattice.
  static std::shared_ptr<const MapScale> of(const std::string& crs, Point low = {}, Point high = {});
  MapScale(const std::string& crs, const std::string& geographic, Point low, Point high);

  GroundScale at(Point place) const;
  // Whether the scale changes by under a tenth within a cell of the lattice there.
  bool is_smooth(Point place) const { return smooth_cell(place) >= 0; }
  double cell_size() const { return spacing_; }

 private:
  std::vector<GroundScale> exactly(const std::vector<Point>& places) const;
  ptrdiff_t smooth_cell(Point place) const;

  Surface ellipsoid_;
  Reprojection to_ellipsoid_;
  mutable std::mutex projecting_;
  Point low_;
  double step_, spacing_ = 1;  // of the differences, and of the lattice
  int cols_ = 0, rows_ = 0;    // its nodes
  std::vector<GroundScale> nodes_;
  std::vector<bool> smooth_;  // by a cell's first node
};

// surface_of(), with the distortion of a map.
Surface ground_surface(const std::string& crs, const std::shared_ptr<const MapScale>& scale);

}  // namespace nephos
