// Places known on a grid of pixels, and bilinear between and beyond them.
#pragma once

#include <optional>
#include <vector>

#include "geo/place/crs.h"
#include "geo/place/georeference.h"

namespace nephos {

struct Lattice {
  // Nothing unless the control points fill a grid, row by row.
  static std::optional<Lattice> of(const std::vector<Georeference::ControlPoint>& points);

  // Makes longitudes continuous from node to node.
  void unwrap(const Surface& surface);
  Point to_ground(Point pixel) const;
  // NaN if Newton's method finds none.
  Point to_pixel(Point place, const Surface& surface) const;

  std::vector<double> cols, rows;  // ascending, and two or more of each
  std::vector<Point> nodes;
};

}  // namespace nephos
