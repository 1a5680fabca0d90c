// Where an image lies: by a geotransform, which may rotate, by ground control points or by RPCs. Geolocation
// arrays become control points.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/geometry.h"

class GDALDataset;

namespace nephos {

struct Georeference {
  struct ControlPoint {
    double col, row, x, y, z;
    bool operator==(const ControlPoint&) const = default;
  };

  std::optional<std::array<double, 6>> transform;  // as in GDAL
  std::vector<ControlPoint> control_points;
  std::string crs;  // WKT, or empty
  std::map<std::string, std::string> rpc;

  bool operator==(const Georeference&) const = default;

  static Georeference of(GDALDataset& dataset);
  void apply_to(GDALDataset& dataset) const;

  bool known() const { return transform || !control_points.empty() || !rpc.empty(); }
  // That of the places it gives, which for RPCs is WGS 84.
  std::string ground_crs() const;
  // With control points whose longitudes go on where they cross a seam.
  Georeference unbroken() const;
  // Whether control points in degrees go beyond 75° in their one hemisphere, where longitudes turn too fast
  // to interpolate.
  bool is_polar() const;
  Georeference in_polar_crs() const;
  // Unbroken, or in a polar CRS if its control points reach far around a pole.
  Georeference interpolable() const;
  // The geotransform, or the one that fits the control points best, in the ground's CRS.
  std::optional<std::array<double, 6>> nearest_transform() const;
  // Of an image with a pixel centred on each of the grid's samples.
  Georeference sampled(const Grid& grid) const;
  // Whether pixels of an image this size fall within a hundredth of a pixel of each other. Unknown places
  // agree.
  bool agrees_with(const Georeference& other, const Rect& bounds) const;
};

// A dataset of one band over `pixels`, or of no band if that is null.
std::shared_ptr<GDALDataset> memory_dataset(const Rect& size, const Georeference& georeference,
                                            float* pixels = nullptr);

}  // namespace nephos
