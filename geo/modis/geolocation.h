// Where a swath's pixels lie. The instrument sweeps a scan of 10 km at a time, and away from nadir a scan
// overlaps the next, by up to half: the bow-tie. Nothing may be interpolated from one scan into another.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/hull/orientation.h"
#include "geo/place/georeference.h"

namespace nephos::modis {

// Rows of the 1 km lattice.
constexpr int kScanNodes = 10;

// How a granule's pixels lie on that lattice.
struct Sampling {
  int node_pixels = 4;  // across and down: 4 at 250 m, 2 at 500 m and 1 at 1 km

  int metres() const { return 1000 / node_pixels; }
  int scan_rows() const { return kScanNodes * node_pixels; }
  // A place within a scan, from nodes to pixels. Pixels count from the corner of the first, as in GDAL.
  double pixel_col(double node) const { return node_pixels * node + 0.5; }
  double pixel_row(double node) const { return node_pixels * (node + 0.5); }
};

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
  static std::optional<Geolocation> read(const std::string& path, const Rect& swath, Sampling sampling);

  Point degrees(int scan, int row, int col) const {
    const size_t at = (size_t(scan) * kScanNodes + row) * cols + col;
    return {longitudes[at], latitudes[at]};
  }
  Direction direction(int scan, int row, int col) const { return Direction::of(degrees(scan, row, col)); }
  bool is_of_the_same_swath_as(const Geolocation& other) const;
  // Control points along the middles of some scans.
  Georeference georeference() const;

  Sampling sampling;
  int cols = 0;
  std::vector<int> scans;  // those that are placed throughout
  std::vector<float> longitudes, latitudes;
};

}  // namespace nephos::modis
