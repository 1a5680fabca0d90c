#pragma once

#include <vector>

#include "core/hull/hull.h"

namespace nephos {

// The corner of pixel (x, y) that is nearest to the origin.
struct Corner {
  int y, x;
  bool operator==(const Corner&) const = default;
};

// Each polygon is its shell and then its holes. A ring does not repeat its first vertex.
struct Polygons {
  PointGroups rings;
  std::vector<size_t> shells{0};  // the first ring of each polygon, and one more

  size_t size() const { return shells.size() - 1; }
  void end_polygon() { shells.push_back(rings.size()); }
  void clear() { rings.points.clear(), rings.starts.resize(1), shells.resize(1); }
};

}  // namespace nephos
