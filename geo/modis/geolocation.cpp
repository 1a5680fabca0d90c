#include "geo/modis/geolocation.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "geo/modis/array.h"
#include "geo/place/crs.h"

namespace nephos::modis {
namespace {

constexpr double kDegree = std::numbers::pi / 180;

}  // namespace

Direction Direction::of(Point degrees) {
  const double across = std::cos(degrees.y * kDegree);
  return {float(across * std::cos(degrees.x * kDegree)), float(across * std::sin(degrees.x * kDegree)),
          float(std::sin(degrees.y * kDegree))};
}

Point Direction::degrees() const {
  return {std::atan2(double(y), x) / kDegree, std::atan2(z, std::hypot(double(x), y)) / kDegree};
}

std::optional<Geolocation> Geolocation::read(const std::string& path, const Rect& swath) {
  Geolocation found;
  found.cols = swath.cols / kNodePixels;
  for (auto [name, values] : {std::pair("Longitude", &found.longitudes), {"Latitude", &found.latitudes}}) {
    const auto array = Array::find(path, name);
    if (!array || array->cols() != found.cols || array->rows() != swath.rows / kNodePixels)
      return std::nullopt;
    *values = array->read<float>(0, 0, array->rows());
  }
  const size_t nodes = size_t(kScanNodes) * found.cols;
  for (int scan = 0; scan < swath.rows / kScanRows; ++scan) {
    const auto within = [&](const std::vector<float>& values, float limit) {
      return std::ranges::all_of(std::span(values).subspan(scan * nodes, nodes),
                                 [limit](float value) { return std::abs(value) <= limit; });
    };
    if (within(found.longitudes, 180) && within(found.latitudes, 90)) found.scans.push_back(scan);
  }
  return found;
}

bool Geolocation::is_of_the_same_swath_as(const Geolocation& other) const {
  constexpr float kKilometre = 1 / 6371.F;
  return std::ranges::all_of(scans, [&](int scan) {
    const Direction gap = direction(scan, 0, cols / 2) - other.direction(scan, 0, cols / 2);
    return !std::ranges::binary_search(other.scans, scan) || gap.dot(gap) < kKilometre * kKilometre;
  });
}

Georeference Geolocation::georeference() const {
  if (scans.empty()) return {};
  // A spline through the points costs the cube of their number. They crowd where the pixels stretch most.
  constexpr int kAcross = 29, kAlong = 25;
  const int along = lesser(kAlong, int(scans.size()));
  Georeference found;
  std::vector<Point> places;
  for (int i = 0; i < greater(along, 2); ++i) {
    const int scan = along == 1 ? scans.front() : scans[i * (scans.size() - 1) / (along - 1)];
    const int row = along == 1 ? i * (kScanNodes - 2) : kScanNodes / 2 - 1;
    for (int j = 0, previous = -1; j < kAcross; ++j) {
      const double even = double(j) / (kAcross - 1), crowded = (1 - std::cos(std::numbers::pi * even)) / 2;
      const int col = int(std::lround(std::lerp(even, crowded, 0.8) * (cols - 1)));
      if (std::exchange(previous, col) == col) continue;
      places.push_back((direction(scan, row, col) + direction(scan, row + 1, col)).degrees());
      found.control_points.push_back({pixel_col(col), scan * kScanRows + pixel_row(row + 0.5), 0, 0, 0});
    }
  }

  // Near a pole, longitudes turn too fast to interpolate.
  const double polemost = std::ranges::max(places, {}, [](Point place) { return std::abs(place.y); }).y;
  found.crs = crs_named(polemost > 75 ? "EPSG:3995" : polemost < -75 ? "EPSG:3031" : "EPSG:4326");
  Reprojection(crs_named("EPSG:4326"), found.crs).apply(places);
  for (size_t i = 0; i < places.size(); ++i)
    found.control_points[i].x = places[i].x, found.control_points[i].y = places[i].y;
  return found.unbroken();
}

}  // namespace nephos::modis
