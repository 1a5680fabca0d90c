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
  bool is_smooth(Point place) const;
  double cell_size() const { return coarsest_.spacing; }

 private:
  struct Level {
    struct Cell {
      bool smooth = false, off_earth = false;
      // Where it is neither, as at the edge of a geostationary disk. It is made when it is first needed.
      std::once_flag made;
      std::unique_ptr<Level> finer;
    };

    // Its first node, or −1 outside.
    ptrdiff_t cell_at(Point place) const;
    GroundScale interpolated(Point place, ptrdiff_t node) const;

    Point low{};
    double spacing = 1;
    int cols = 0, rows = 0;  // of nodes
    std::vector<GroundScale> nodes;
    mutable std::vector<Cell> cells;  // by their first nodes
  };

  std::vector<GroundScale> exactly(const std::vector<Point>& places) const;
  Level level(Point low, double spacing, int cols, int rows) const;

  Surface ellipsoid_;
  Reprojection to_ellipsoid_;
  mutable std::mutex projecting_;
  double step_;  // of the differences
  Level coarsest_;
};

// surface_of(), with the distortion of a map.
Surface ground_surface(const std::string& crs, const std::shared_ptr<const MapScale>& scale);

}  // namespace nephos
