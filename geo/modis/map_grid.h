// The map on which a swath is laid.
#pragma once

#include "geo/modis/locator.h"

namespace nephos::modis {

struct MapGrid {
  static constexpr double kFinest = 50, kCoarsest = 25'000, kMaxPixels = 1e9;

  // It covers the swath with pixels of `resolution` metres. The `chosen` CRS may be "auto": equal-area, and
  // centred on the swath.
  MapGrid(const Geolocation& swath, const Locator& locator, const std::string& chosen, double resolution);

  Rect bounds;
  std::array<double, 6> transform{};
  std::string crs;
};

}  // namespace nephos::modis
