// The regions of a series of maps, streamed into layers of hulls and tracks.
#pragma once

#include "core/tracking/linker.h"
#include "pipeline/maps/map_series.h"
#include "pipeline/regions/region_outlines.h"

namespace nephos {

// The maps are on one grid, in any order. Returns what to tell the user at the end.
std::string write_tracks(const MapSeries& maps, const std::string& path, const OutlineOptions& options,
                         const Linker::Options& linking, const Log& log, const Progress& progress);

}  // namespace nephos
