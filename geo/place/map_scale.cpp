#include "geo/place/map_scale.h"

#include <algorithm>
#include <array>
#include <numeric>

#include <ogr_spatialref.h>

#include "core/geometry.h"
#include "geo/gdal_support.h"

namespace nephos {
namespace {

using Vector = std::array<double, 3>;

// From the Earth's centre, where neither a pole nor a seam is special.
Vector geocentric(Point place, const Surface& ellipsoid) {
  const double longitude = place.x * ellipsoid.unit, latitude = place.y * ellipsoid.unit,
               sine = std::sin(latitude);
  const double radius = ellipsoid.semi_major / std::sqrt(1 - ellipsoid.squared_eccentricity * sine * sine);
  return {radius * std::cos(latitude) * std::cos(longitude),
          radius * std::cos(latitude) * std::sin(longitude),
          radius * (1 - ellipsoid.squared_eccentricity) * sine};
}

double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

std::shared_ptr<const MapScale> MapScale::of(const std::string& crs, Point low, Point high) {
  const std::string geographic = unprojected(crs);
  return geographic == crs ? nullptr : std::make_shared<MapScale>(crs, geographic, low, high);
}

MapScale::MapScale(const std::string& crs, const std::string& geographic, Point low, Point high)
    : ellipsoid_(surface_of(geographic)), to_ellipsoid_(crs, geographic), step_(50 / surface_of(crs).unit) {
  // Over 25 km, interpolation is within 1e-5 for any usual projection.
  constexpr int kMaxCells = 256;
  const double extent = greater(high.x - low.x, high.y - low.y);
  if (!std::isnormal(extent)) return;
  const double spacing = std::clamp(500 * step_, extent / kMaxCells, extent);
  coarsest_ = level(low, spacing, int((high.x - low.x) / spacing) + 2, int((high.y - low.y) / spacing) + 2);
}

MapScale::Level MapScale::level(Point low, double spacing, int cols, int rows) const {
  std::vector<Point> places;
  for (const Rect& node : Rect{0, 0, cols, rows}.tiles(1, 1))
    places.push_back({low.x + node.x * spacing, low.y + node.y * spacing});
  Level made{low, spacing, cols, rows, exactly(places), std::vector<Level::Cell>(places.size())};
  for (size_t i = 0; i + cols + 1 < places.size(); ++i) {
    const std::array areas{made.nodes[i].area(), made.nodes[i + 1].area(), made.nodes[i + cols].area(),
                           made.nodes[i + cols + 1].area()};
    made.cells[i].smooth =
        std::ranges::all_of(areas, [&](double area) { return std::abs(area / areas[0] - 1) < 0.1; });
    made.cells[i].off_earth = std::ranges::all_of(areas, [](double area) { return std::isnan(area); });
  }
  return made;
}

std::vector<GroundScale> MapScale::exactly(const std::vector<Point>& places) const {
  std::vector<Point> around;
  for (const auto [x, y] : places)
    around.insert(around.end(), {{x - step_, y}, {x + step_, y}, {x, y - step_}, {x, y + step_}});
  {
    const std::scoped_lock lock(projecting_);
    to_ellipsoid_.apply(around);
  }
  const auto derivative = [&](size_t first) {
    const Vector from = geocentric(around[first], ellipsoid_), to = geocentric(around[first + 1], ellipsoid_);
    return Vector{(to[0] - from[0]) / step_ / 2, (to[1] - from[1]) / step_ / 2,
                  (to[2] - from[2]) / step_ / 2};
  };
  std::vector<GroundScale> scales;
  for (size_t i = 0; i < around.size(); i += 4) {
    const Vector across = derivative(i), up = derivative(i + 2);
    const double yy = std::sqrt(dot(up, up)), xy = dot(across, up) / yy;
    scales.push_back({std::sqrt(dot(across, across) - xy * xy), xy, yy});
  }
  return scales;
}

bool MapScale::is_smooth(Point place) const {
  const ptrdiff_t node = coarsest_.cell_at(place);
  return node >= 0 && coarsest_.cells[node].smooth;
}

GroundScale MapScale::at(Point place) const {
  constexpr int kParts = 4;
  const Level* current = &coarsest_;
  for (ptrdiff_t node = 0; (node = current->cell_at(place)) >= 0;) {
    Level::Cell& cell = current->cells[node];
    const double spacing = current->spacing;
    if (cell.smooth || cell.off_earth || spacing < 10 * step_) return current->interpolated(place, node);
    std::call_once(cell.made, [&] {
      const int row = int(node / current->cols), col = int(node % current->cols);
      const Point low{current->low.x + col * spacing, current->low.y + row * spacing};
      cell.finer = std::make_unique<Level>(level(low, spacing / kParts, kParts + 1, kParts + 1));
    });
    current = cell.finer.get();
  }
  return exactly({place}).front();
}

ptrdiff_t MapScale::Level::cell_at(Point place) const {
  const double x = (place.x - low.x) / spacing, y = (place.y - low.y) / spacing;
  return x >= 0 && y >= 0 && x < cols - 1 && y < rows - 1 ? ptrdiff_t(y) * cols + ptrdiff_t(x) : -1;
}

GroundScale MapScale::Level::interpolated(Point place, ptrdiff_t node) const {
  const double x = (place.x - low.x) / spacing, y = (place.y - low.y) / spacing, across = x - int(x),
               up = y - int(y);
  const auto between = [](const GroundScale& a, const GroundScale& b, double share) {
    return GroundScale{a.xx + (b.xx - a.xx) * share, a.xy + (b.xy - a.xy) * share,
                       a.yy + (b.yy - a.yy) * share};
  };
  const GroundScale *below = &nodes[node], *above = below + cols;
  return between(between(below[0], below[1], across), between(above[0], above[1], across), up);
}

Surface ground_surface(const std::string& crs, const std::shared_ptr<const MapScale>& scale) {
  Surface surface = surface_of(crs);
  if (scale) surface.map_scale = [scale](Point place) { return scale->at(place); };
  return surface;
}

}  // namespace nephos
