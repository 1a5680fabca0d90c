#include "geo/vector/concave_hull.h"

#include "geo/gdal_support.h"

namespace nephos {

void make_concave_hull(Polygons& region, double ratio) {
  // GEOS removes the long outer edges of a Delaunay triangulation. Given every corner along the shells, it
  // finds their own edges shortest, and cannot cut into the region.
  OGRLineString corners;
  for (size_t polygon = 0; polygon < region.size(); ++polygon) {
    const auto shell = region.rings[region.shells[polygon]];
    for (Point from = shell.back(); const Point to : shell) {
      const double steps = std::abs(to.x - from.x) + std::abs(to.y - from.y);
      for (int step = 0; step < steps; ++step)
        corners.addPoint(from.x + (to.x - from.x) / steps * step, from.y + (to.y - from.y) / steps * step);
      from = to;
    }
  }
  const GdalErrors errors;
  const std::unique_ptr<OGRGeometry> hull(corners.ConcaveHull(ratio, false));
  errors.require(hull && hull->getGeometryType() == wkbPolygon, "Cannot find a concave hull");

  OGRLinearRing& ring = *hull->toPolygon()->getExteriorRing();
  if (!ring.isClockwise()) ring.reversePoints();  // with y pointing down, that is counter-clockwise
  const int count = ring.getNumPoints() - 1;
  const auto vertex = [&](int i) { return Point{ring.getX(i % count), ring.getY(i % count)}; };
  region.clear();
  for (int i = 0; i < count; ++i) {
    if (orientation(vertex(i), vertex(i + 1), vertex(i + 2)) != 0)
      region.rings.points.push_back(vertex(i + 1));
  }
  region.rings.end_group(), region.end_polygon();
}

}  // namespace nephos
