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
  const GdalErrors quiet;
  const OGRSpatialReference reference(crs.c_str());
  if (!reference.IsProjected()) return nullptr;
  const std::unique_ptr<OGRSpatialReference> geographic(reference.CloneGeogCS());
  return std::make_shared<MapScale>(crs, wkt(geographic.get()), low, high);
}

MapScale::MapScale(const std::string& crs, const std::string& geographic, Point low, Point high)
    : ellipsoid_(surface_of(geographic)),
      to_ellipsoid_(crs, geographic),
      low_(low),
      step_(50 / surface_of(crs).unit) {
  // Over 25 km, interpolation is within 1e-5 for any usual projection.
  constexpr int kMaxCells = 256;
  const double extent = greater(high.x - low.x, high.y - low.y);
  if (!std::isnormal(extent)) return;
  spacing_ = std::clamp(500 * step_, extent / kMaxCells, extent);
  cols_ = int((high.x - low.x) / spacing_) + 2, rows_ = int((high.y - low.y) / spacing_) + 2;
  std::vector<Point> places;
  for (const Rect& node : Rect{0, 0, cols_, rows_}.tiles(1, 1))
    places.push_back({low.x + node.x * spacing_, low.y + node.y * spacing_});
  nodes_ = exactly(places);
  smooth_.resize(nodes_.size());
  for (size_t i = 0; i + cols_ + 1 < nodes_.size(); ++i) {
    const auto is_close = [&](size_t other) {
      return std::abs(nodes_[other].area() / nodes_[i].area() - 1) < 0.1;
    };
    smooth_[i] = is_close(i + 1) && is_close(i + cols_) && is_close(i + cols_ + 1);
  }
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

ptrdiff_t MapScale::smooth_cell(Point place) const {
  const double x = (place.x - low_.x) / spacing_, y = (place.y - low_.y) / spacing_;
  if (!(x >= 0 && y >= 0 && x < cols_ - 1 && y < rows_ - 1)) return -1;
  const ptrdiff_t node = ptrdiff_t(y) * cols_ + ptrdiff_t(x);
  return smooth_[node] ? node : -1;
}

GroundScale MapScale::at(Point place) const {
  const ptrdiff_t node = smooth_cell(place);
  if (node < 0) return exactly({place}).front();
  const double x = (place.x - low_.x) / spacing_, y = (place.y - low_.y) / spacing_, across = x - int(x),
               up = y - int(y);
  const auto between = [](const GroundScale& a, const GroundScale& b, double share) {
    return GroundScale{a.xx + (b.xx - a.xx) * share, a.xy + (b.xy - a.xy) * share,
                       a.yy + (b.yy - a.yy) * share};
  };
  const GroundScale *below = &nodes_[node], *above = below + cols_;
  return between(between(below[0], below[1], across), between(above[0], above[1], across), up);
}

Surface ground_surface(const std::string& crs, const std::shared_ptr<const MapScale>& scale) {
  Surface surface = surface_of(crs);
  if (scale) surface.map_scale = [scale](Point place) { return scale->at(place); };
  return surface;
}

}  // namespace nephos
