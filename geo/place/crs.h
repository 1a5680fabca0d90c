// Coordinate systems, passed around as WKT. Coordinates are always east first.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "core/hull/measures.h"

class OGRCoordinateTransformation;
class OGRSpatialReference;

namespace nephos {

constexpr const char* kWithoutCrs = " has no CRS, so lengths and areas are in its own units, not in metres";

// Empty for null.
std::string wkt(const OGRSpatialReference* crs);
// Of a definition such as "EPSG:4326".
std::string crs_named(const std::string& definition);
// The longitudes and latitudes of a map. Any other CRS is returned as it is.
std::string unprojected(const std::string& crs);
// An empty one is the same as any.
bool same_crs(const std::string& a, const std::string& b);
// A plane in the coordinates' own units if there is no CRS. A map's distortion is left out: see map_scale.h.
Surface surface_of(const std::string& crs);

class Reprojection {
 public:
  Reprojection(const std::string& from, const std::string& to);
  // In place; NaN where a point has no image.
  void apply(std::span<Point> points) const;

 private:
  std::shared_ptr<OGRCoordinateTransformation> transformation_;
};

}  // namespace nephos
