#include "test/support/cgal_hull.h"

#include <algorithm>

#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/convex_hull_2.h>

namespace nephos::test {

std::vector<Point> cgal_hull(std::span<const Point> points) {
  std::vector<CGAL::Epick::Point_2> theirs(points.size()), hull;
  std::ranges::transform(points, theirs.begin(),
                         [](Point point) { return CGAL::Epick::Point_2(point.x, point.y); });
  CGAL::convex_hull_2(theirs.begin(), theirs.end(), std::back_inserter(hull));
  std::vector<Point> ring(hull.size());
  std::ranges::transform(hull, ring.begin(), [](const auto& point) { return Point{point.x(), point.y()}; });
  std::rotate(ring.begin(), std::min_element(ring.begin(), ring.end()), ring.end());
  return ring;
}

}  // namespace nephos::test
