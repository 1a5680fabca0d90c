#include "core/hull/measures.h"

#include <numbers>
#include <vector>

namespace nephos {
namespace {

using std::numbers::pi;

// Relative to the first vertex, which keeps small hulls with large coordinates accurate.
std::vector<Point> relative(std::span<const Point> hull, GroundScale scale) {
  std::vector<Point> moved(hull.size());
  for (size_t i = 0; i < hull.size(); ++i)
    moved[i] = scale.of({hull[i].x - hull[0].x, hull[i].y - hull[0].y});
  return moved;
}

// Sums over the triangles from an origin to each edge.
struct Moments {
  Point origin, sum{0, 0};
  double area = 0;

  void add(std::span<const Point> ring) {
    Point from{ring.back().x - origin.x, ring.back().y - origin.y};
    for (const Point vertex : ring) {
      const Point to{vertex.x - origin.x, vertex.y - origin.y};
      const double triangle = Turn::of({0, 0}, from, to).area;
      sum = {sum.x + triangle * (from.x + to.x), sum.y + triangle * (from.y + to.y)};
      area += triangle, from = to;
    }
  }
  Point centroid() const { return {origin.x + sum.x / area / 3, origin.y + sum.y / area / 3}; }
};

Point centroid_of(std::span<const Point> hull) {
  Moments moments{hull[0]};
  moments.add(hull);
  const Point across = hull[hull.size() / 2];
  return moments.area > 0
             ? moments.centroid()
             : Point{hull[0].x + (across.x - hull[0].x) / 2, hull[0].y + (across.y - hull[0].y) / 2};
}

// Green's theorem, with two Gauss points for each degree of latitude that an edge spans.
void add_edge(Point from, Point to, double origin, const Surface& surface, Measures& sums) {
  const Point along{to.x - from.x, to.y - from.y};
  if (!surface.geographic()) {
    sums.area += (from.x - origin + along.x / 2) * along.y * surface.unit * surface.unit;
    sums.perimeter += std::sqrt(along.x * along.x + along.y * along.y) * surface.unit;
    return;
  }
  const int pieces = 1 + int(lesser(360.0, std::abs(along.y) * surface.unit * 180 / pi));
  for (int i = 0; i < 2 * pieces; ++i) {
    const double at = (i + (i % 2 ? 1 / std::numbers::sqrt3 : 1 - 1 / std::numbers::sqrt3)) / (2 * pieces);
    const Point stretch = surface.stretch(from.y + at * along.y);
    sums.area += (from.x - origin + at * along.x) * along.y * stretch.x * stretch.y / (2 * pieces);
    sums.perimeter +=
        std::sqrt(std::pow(along.x * stretch.x, 2) + std::pow(along.y * stretch.y, 2)) / (2 * pieces);
  }
}

Point middle(Point a, Point b) { return {(a.x + b.x) / 2, (a.y + b.y) / 2}; }

// What lies off the Earth counts as nothing.
double or_zero(double value) { return std::isfinite(value) ? value : 0; }

// Both integrals are halved until the midpoint rule and a rule of higher order agree, so the work goes where
// the scale changes, as at the edge of a geostationary disk.
constexpr int kMaxHalvings = 7;
constexpr double kAgreement =
    1e-4;  // a part that was halved matters less to the whole, and may be further out

double area_on_map(Point a, Point b, Point c, const Surface& map, int halvings = 0) {
  const auto density = [&](Point at) { return or_zero(map.map_scale(at).area()); };
  const Point ab = middle(a, b), bc = middle(b, c), ca = middle(c, a);
  const double at_edges = (density(ab) + density(bc) + density(ca)) / 3;
  if (halvings == kMaxHalvings || std::abs(density({(a.x + b.x + c.x) / 3, (a.y + b.y + c.y) / 3}) -
                                           at_edges) <= kAgreement * (1 << (2 * halvings)) * at_edges)
    return at_edges * Turn::of(a, b, c).area / 2;
  ++halvings;
  return area_on_map(a, ab, ca, map, halvings) + area_on_map(ab, b, bc, map, halvings) +
         area_on_map(ca, bc, c, map, halvings) + area_on_map(ab, bc, ca, map, halvings);
}

double length_on_map(Point from, Point to, const Surface& map, int halvings = 0) {
  const auto length_by = [&](Point at) {
    const Point metres = map.map_scale(at).of({to.x - from.x, to.y - from.y});
    return or_zero(std::hypot(metres.x, metres.y));
  };
  const Point half = middle(from, to);
  const double coarse = length_by(half),
               fine = (length_by(middle(from, half)) + length_by(middle(half, to))) / 2;
  if (halvings == kMaxHalvings || std::abs(coarse - fine) <= kAgreement * fine) return fine;
  return length_on_map(from, half, map, halvings + 1) + length_on_map(half, to, map, halvings + 1);
}

Measures go_round(std::span<const Point> ring, const Surface& surface);

Measures go_round_on_map(std::span<const Point> ring, const Surface& map) {
  // Over this many metres one scale serves.
  constexpr double kSmall = 20'000;
  constexpr double kLargestMap = 1e9;  // beyond even Mercator's poles
  Point low = ring[0], high = low;
  for (const Point point : ring) {
    low = {lesser(low.x, point.x), lesser(low.y, point.y)};
    high = {greater(high.x, point.x), greater(high.y, point.y)};
  }
  const double size = greater(high.x - low.x, high.y - low.y) * map.unit;
  if (size > kLargestMap) return {NAN, NAN, {}, NAN, NAN, NAN};
  if (size < kSmall) return go_round(relative(ring, map.map_scale(middle(low, high))), {});
  Measures sums{};
  for (size_t i = 0; i < ring.size(); ++i) {
    const Point next = ring[(i + 1) % ring.size()];
    sums.perimeter += length_on_map(ring[i], next, map);
    if (ring.size() > 2) sums.area += area_on_map(middle(low, high), ring[i], next, map);
  }
  return sums;
}

// Only the area and the perimeter.
Measures go_round(std::span<const Point> ring, const Surface& surface) {
  if (surface.map_scale && !ring.empty()) return go_round_on_map(ring, surface);
  Measures sums{};
  for (size_t i = 0; i < ring.size(); ++i)
    add_edge(ring[i], ring[(i + 1) % ring.size()], ring[0].x, surface, sums);
  return sums;
}

// Rotating calipers: the best rectangle has a side on an edge (Freeman and Shapira, 1975).
void fit_rectangle(const std::vector<Point>& ring, Measures& out) {
  const size_t count = ring.size();
  if (std::isnan(ring[0].x)) out.length = out.width = out.orientation = NAN;  // no scale is known there
  double least = INFINITY;
  size_t ahead = 0, top = 0, behind = 0;
  for (size_t edge = 0; edge < count && count > 1; ++edge) {
    const Point from = ring[edge], to = ring[(edge + 1) % count];
    const double size = std::sqrt(std::pow(to.x - from.x, 2) + std::pow(to.y - from.y, 2));
    const Point along{(to.x - from.x) / size, (to.y - from.y) / size};
    const auto extreme = [&](size_t& vertex, size_t start, Point direction) {
      const auto reach = [&](size_t i) {
        return (ring[i % count].x - from.x) * direction.x + (ring[i % count].y - from.y) * direction.y;
      };
      for (vertex = greater(vertex, start); vertex < edge + count && reach(vertex + 1) >= reach(vertex);)
        ++vertex;
      return reach(vertex);
    };
    const double forwards = extreme(ahead, edge + 1, along),
                 height = count > 2 ? extreme(top, ahead, {-along.y, along.x}) : 0;
    const double base = forwards + extreme(behind, greater(top, ahead), -along);
    if (!(base * height < least * (1 - 1e-9))) continue;  // the first of equal rectangles
    least = base * height;
    const double azimuth = std::atan2(along.x, along.y) * 180 / pi + (height > base ? 90 : 0);
    out.length = greater(base, height), out.width = lesser(base, height),
    out.orientation = std::fmod(azimuth + 360, 180);
  }
}

}  // namespace

Point Surface::stretch(double y) const {
  if (!geographic()) return {unit, unit};
  const double sine = std::sin(y * unit), squeeze = 1 - squared_eccentricity * sine * sine;
  const double across = semi_major * unit / std::sqrt(squeeze);  // the radii of curvature
  return {across * std::sqrt(1 - sine * sine), across * (1 - squared_eccentricity) / squeeze};
}

GroundScale Surface::scale(Point at) const {
  if (map_scale) return map_scale(at);
  const Point metres = stretch(at.y);
  return {metres.x, 0, metres.y};
}

double Surface::turn() const { return std::round(2 * pi / unit * 1e6) / 1e6; }

double perimeter_of(const PointGroups& rings, const Surface& surface) {
  // Within 2 km of where a scale was taken, it serves.
  const double reach = 2000 / (surface.unit * (surface.geographic() ? surface.semi_major : 1));
  const auto is_near = [&](Point a, Point b) {
    return greater(std::abs(a.x - b.x), std::abs(a.y - b.y)) <= reach;
  };
  Point taken_at{NAN, NAN};
  GroundScale scale{};
  double sum = 0;
  for (size_t ring = 0; ring < rings.size(); ++ring) {
    for (Point from = rings[ring].back(); const Point to : rings[ring]) {
      const Point half = middle(from, to);
      if (is_near(half, to) || !(surface.map_scale || surface.geographic())) {
        if (!is_near(half, taken_at)) scale = surface.scale(taken_at = half);
        const Point metres = scale.of({to.x - from.x, to.y - from.y});
        sum += or_zero(std::sqrt(metres.x * metres.x + metres.y * metres.y));
      } else if (surface.map_scale) {
        sum += length_on_map(from, to, surface);
      } else {
        Measures edge{};
        add_edge(from, to, from.x, surface, edge);
        sum += edge.perimeter;
      }
      from = to;
    }
  }
  return sum;
}

Point centroid_of(const PointGroups& rings) {
  Moments moments{rings.points[0]};
  for (size_t ring = 0; ring < rings.size(); ++ring) moments.add(rings[ring]);
  return moments.centroid();
}

double ring_area(std::span<const Point> ring, const Surface& surface) { return go_round(ring, surface).area; }

Measures measure(std::span<const Point> hull, const Surface& surface) {
  Measures found = go_round(hull, surface);
  found.centroid = centroid_of(hull);
  if (hull.size() < 3) found.area = 0;
  if (!std::isnan(found.perimeter)) fit_rectangle(relative(hull, surface.scale(found.centroid)), found);
  if (std::isnan(found.perimeter)) found.length = found.width = found.orientation = NAN;
  return found;
}

}  // namespace nephos
