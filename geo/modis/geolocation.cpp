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

// A 1 km granule has only every fifth node, from the third: two rows a scan.
constexpr int kCoarseStep = 5, kCoarseStart = 2;

void fill_in_nodes(Geolocation& swath, int coarse_cols) {
  const std::vector<float> longitudes = std::exchange(swath.longitudes, {}),
                           latitudes = std::exchange(swath.latitudes, {});
  for (size_t first = 0; first < longitudes.size(); first += size_t{2} * coarse_cols) {
    std::vector<Direction> nodes;
    for (size_t at = first; at < first + size_t{2} * coarse_cols; ++at) {
      const bool on_earth = std::abs(longitudes[at]) <= 180 && std::abs(latitudes[at]) <= 90;
      nodes.push_back(Direction::of(on_earth ? Point{longitudes[at], latitudes[at]} : Point{NAN, NAN}));
    }
    for (const Rect& node : Rect{0, 0, swath.cols, kScanNodes}.tiles(1, 1)) {
      const int left = std::clamp((node.x - kCoarseStart) / kCoarseStep, 0, coarse_cols - 2);
      const float across = float(node.x - kCoarseStart) / kCoarseStep - float(left),
                  down = float(node.y - kCoarseStart) / kCoarseStep;
      const auto along = [&](int start) { return nodes[start] + (nodes[start + 1] - nodes[start]) * across; };
      const Point place = (along(left) + (along(coarse_cols + left) - along(left)) * down).degrees();
      swath.longitudes.push_back(float(place.x)), swath.latitudes.push_back(float(place.y));
    }
  }
}

}  // namespace

Direction Direction::of(Point degrees) {
  const double across = std::cos(degrees.y * kDegree);
  return {float(across * std::cos(degrees.x * kDegree)), float(across * std::sin(degrees.x * kDegree)),
          float(std::sin(degrees.y * kDegree))};
}

Point Direction::degrees() const {
  return {std::atan2(double(y), x) / kDegree, std::atan2(z, std::hypot(double(x), y)) / kDegree};
}

std::optional<Geolocation> Geolocation::read(const std::string& path, const Rect& swath, Sampling sampling) {
  const auto longitudes = Array::find(path, "Longitude"), latitudes = Array::find(path, "Latitude");
  if (!longitudes || !latitudes || longitudes->cols() != latitudes->cols() ||
      longitudes->rows() != latitudes->rows())
    return std::nullopt;
  Geolocation found;
  found.sampling = sampling;
  found.cols = swath.cols / sampling.node_pixels;
  const int rows = swath.rows / sampling.node_pixels, given_cols = longitudes->cols();
  const bool coarse = longitudes->rows() == rows / kCoarseStep && given_cols >= 2 &&
                      std::abs(given_cols * kCoarseStep - found.cols) < kCoarseStep;
  if (!coarse && (given_cols != found.cols || longitudes->rows() != rows)) return std::nullopt;
  found.longitudes = longitudes->read<float>(0, 0, longitudes->rows());
  found.latitudes = latitudes->read<float>(0, 0, latitudes->rows());
  if (coarse) fill_in_nodes(found, given_cols);
  const size_t nodes = size_t(kScanNodes) * found.cols;
  for (int scan = 0; scan < rows / kScanNodes; ++scan) {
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
  for (int i = 0; i < greater(along, 2); ++i) {
    const int scan = along == 1 ? scans.front() : scans[i * (scans.size() - 1) / (along - 1)];
    const int row = along == 1 ? i * (kScanNodes - 2) : kScanNodes / 2 - 1;
    for (int j = 0, previous = -1; j < kAcross; ++j) {
      const double even = double(j) / (kAcross - 1), crowded = (1 - std::cos(std::numbers::pi * even)) / 2;
      const int col = int(std::lround(std::lerp(even, crowded, 0.8) * (cols - 1)));
      if (std::exchange(previous, col) == col) continue;
      const Point place = (direction(scan, row, col) + direction(scan, row + 1, col)).degrees();
      found.control_points.push_back({sampling.pixel_col(col),
                                      scan * sampling.scan_rows() + sampling.pixel_row(row + 0.5), place.x,
                                      place.y, 0});
    }
  }
  found.crs = crs_named("EPSG:4326");
  return found.is_polar() ? found.in_polar_crs() : found.unbroken();
}

}  // namespace nephos::modis
