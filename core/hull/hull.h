// Exact convex hulls: counter-clockwise from the least (x, y), with no collinear vertex. All points must be
// finite. Points in one place give one vertex, and points on one line two.
#pragma once

#include <span>
#include <vector>

#include "core/hull/orientation.h"

namespace nephos {

// Groups of points, one after another. None is empty.
struct PointGroups {
  std::vector<Point> points;
  std::vector<size_t> starts{0};  // of each group, and one more

  size_t size() const { return starts.size() - 1; }
  std::span<const Point> operator[](size_t group) const {
    return {points.data() + starts[group], points.data() + starts[group + 1]};
  }
  void end_group() { starts.push_back(points.size()); }
  bool operator==(const PointGroups&) const = default;
};

// A hull is two chains. The lower ascends from the least point to the greatest; the upper is the lower chain
// of the negated points.
struct Chains {
  std::vector<Point> lower, upper;

  // Appends the hull's vertices.
  void append_ring(std::vector<Point>& ring) const;
};

// Keeps those of some ascending points that form their lower chain (Andrew, 1979).
void make_convex(std::vector<Point>& chain);

// Both use OpenMP's threads.
std::vector<Point> convex_hull(std::span<const Point> points);
PointGroups convex_hulls(const PointGroups& groups);

}  // namespace nephos
