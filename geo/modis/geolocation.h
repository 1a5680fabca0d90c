// Where a swath's pixels lie. The instrument sweeps a scan of 40 rows at a time, and away from nadir a scan
// overlaps the next, by up to half: the bow-tie. Nothing may be interpolated from one scan into another.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/hull/orientation.h"
#include "geo/place/georeference.h"

namespace nephos::modis {

// A node of the 1 km lattice stands for 4 × 4 pixels.
constexpr int kScanRows = 40, kScanNodes = 10, kNodePixels = 4;

// A place within a scan, from nodes to pixels. Pixels count from the corner of the first, as in GDAL.
constexpr double pixel_col(double node) { return kNodePixels * node + 0.5; }
constexpr double pixel_row(double node) { return kNodePixels * node + 2; }

// From the Earth's centre, in radii. Unlike longitudes, these have no seam and no pole.
struct Direction {
  float x, y, z;

  static Direction of(Point degrees);
  Point degrees() const;
  Direction operator+(Direction other) const { return {x + other.x, y + other.y, z + other.z}; }
  Direction operator-(Direction other) const { return {x - other.x, y - other.y, z - other.z}; }
  Direction operator*(float factor) const { return {x * factor, y * factor, z * factor}; }
  float dot(Direction other) const { return x * other.x + y * other.y + z * other.z; }
};

struct Geolocation {
  // Nothing if the file has no latitudes and longitudes for a swath of this size.
  static std::optional<Geolocation> read(const std::string& path, const Rect& swath);

  Point degrees(int scan, int row, int col) const {
    const size_t at = (size_t(scan) * kScanNodes + row) * cols + col;
    return {longitudes[at], latitudes[at]};
  }
  Direction direction(int scan, int row, int col) const { return Direction::of(degrees(scan, row, col)); }
  bool is_of_the_same_swath_as(const Geolocation& other) const;
  // Control points along the middles of some scans.
  Georeference georeference() const;

  int cols = 0;
  std::vector<int> scans;  // those that are placed throughout
  std::vector<float> longitudes, latitudes;
};

}  // namespace nephos::modis
