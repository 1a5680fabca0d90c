#include "geo/vector/vertices.h"

#include <utility>

#include "geo/gdal_support.h"

namespace nephos {
namespace {

// Such a ring is valid, which is far cheaper to see than to ask GEOS.
bool is_convex(const std::vector<Point>& ring) {
  int lefts = 0, rights = 0, reversals = 0;
  double heading = 0;
  for (size_t i = 0; i < ring.size(); ++i) {
    const Point a = ring[i], b = ring[(i + 1) % ring.size()];
    const double turn = Turn::of(a, b, ring[(i + 2) % ring.size()]).area;
    lefts += turn > 0, rights += turn < 0;
    if (b.x != a.x) reversals += std::exchange(heading, b.x - a.x) * (b.x - a.x) < 0;
  }
  return (lefts == 0 || rights == 0) && reversals <= 2;
}

std::vector<Point> path_of(const OGRSimpleCurve& curve) {
  std::vector<Point> path;
  for (int i = 0; i < curve.getNumPoints(); ++i) path.push_back({curve.getX(i), curve.getY(i)});
  return path;
}

// Without the last vertex, which repeats the first.
std::vector<Point> ring_of(const OGRSimpleCurve& curve) {
  std::vector<Point> ring = path_of(curve);
  if (ring.size() > 1 && ring.back() == ring.front()) ring.pop_back();
  return ring;
}

}  // namespace

void Vertices::add(const std::vector<Point>& path) {
  points_.insert(points_.end(), path.begin(), path.end());
  if (path.empty() || !surface_.geographic()) return;
  const auto [west, east] = std::ranges::minmax(path, {}, &Point::x);
  spans.push_back({west.x, east.x});
}

void Vertices::visit(const OGRPoint* point) {
  if (!point->IsEmpty()) points_.push_back({point->getX(), point->getY()});
}

void Vertices::visit(const OGRLineString* line) {
  std::vector<Point> path = path_of(*line);
  unwrap_short_edges(path, surface_);
  add(path);
}

void Vertices::visit(const OGRPolygon* polygon) {
  std::vector<std::vector<Point>> rings;
  for (const OGRLinearRing* ring : *polygon) {
    std::vector<Point> path = ring_of(*ring);
    if (path.empty()) continue;
    if (!close_over_pole(rings.emplace_back(path), surface_)) {
      unwrap_short_edges(path, surface_);
      // A hole follows its polygon across a seam.
      const bool left_behind = rings.size() > 1 && surface_.geographic() &&
                               path.front().x < spans.back().west - surface_.turn() / 2;
      for (Point& point : path) point.x += left_behind ? surface_.turn() : 0;
      rings.back() = path;
    }
    add(path);
  }
  if (rings.empty()) return;
  if (rings.size() == 1 && is_convex(rings.front())) {
    area = area.value_or(0) + std::abs(ring_area(rings.front(), surface_));
    return;
  }

  OGRPolygon unwrapped;
  for (const std::vector<Point>& path : rings) {
    OGRLinearRing ring;
    for (const Point point : path) ring.addPoint(point.x, point.y);
    ring.closeRings();
    unwrapped.addRing(&ring);
  }
  // The loops of a ring that crosses itself would cancel out.
  const GdalErrors quiet;
  const std::unique_ptr<OGRGeometry> repaired(unwrapped.IsValid() ? nullptr : unwrapped.MakeValid());
  area = area.value_or(0) + area_of(repaired ? *repaired : unwrapped);
}

double Vertices::area_of(const OGRGeometry& valid) const {
  double sum = 0;
  if (OGR_GT_IsSubClassOf(valid.getGeometryType(), wkbGeometryCollection)) {
    for (const OGRGeometry* part : *valid.toGeometryCollection()) sum += area_of(*part);
  } else if (valid.getDimension() == 2) {
    for (const OGRLinearRing* ring : *valid.toPolygon())
      sum += (ring == valid.toPolygon()->getExteriorRing() ? 1 : -1) *
             std::abs(ring_area(ring_of(*ring), surface_));
  }
  return sum;
}

}  // namespace nephos
