// A granule on a map, without the bow-tie.
#pragma once

#include "geo/modis/granule.h"

namespace nephos::modis {

struct GridOptions {
  std::string crs;
  double resolution = 250;  // metres
  bool bilinear = false;
};

// A map's rows cut across the scans, so it holds the granule's counts: two bytes a pixel and band.
std::shared_ptr<Source> gridded(std::shared_ptr<Granule> granule, const GridOptions& options);

}  // namespace nephos::modis
