// The regions of a class raster, streamed into a layer of hulls or polygons.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "core/regions/threshold.h"
#include "geo/log.h"
#include "geo/place/crs.h"
#include "geo/scene/source.h"
#include "pipeline/ranks/team.h"

namespace nephos {

struct OutlineOptions {
  RasterGrouping grouping = RasterGrouping::kRegion;
  bool diagonals = true;
  int64_t min_pixels = 1;                   // smaller ones are left out
  std::set<int> classes = {};               // empty for all
  std::optional<Threshold> threshold = {};  // if the raster is an image

  // The polygons of regions, in place of convex hulls.
  struct Polygons {
    double tolerance = 0;           // for simplifying, in pixels
    std::optional<double> concave;  // as in make_concave_hull()
  };
  std::optional<Polygons> polygons = {};
};

// Returns how many rows it wrote. Progress is 0 once the file is open, and reaches 1 before it is put in
// place.
size_t write_outlines(Source& classes, const std::string& path, const OutlineOptions& options,
                      const Team& team, const Progress& progress);

}  // namespace nephos
