#include <filesystem>

#include "applications/region_input.h"
#include "geo/gdal_support.h"
#include "geo/scene/regridded.h"
#include "pipeline/tracks/tracking.h"

namespace nephos {
namespace {

std::string track(Invocation& call, const Progress& progress) {
  const auto cache = CacheLimit::for_streaming(omp_get_max_threads());
  const std::string path = call.word("out");
  if (lower_case(std::filesystem::path(path).extension().string()) != ".gpkg")
    fail("Regions and tracks are two layers of a GeoPackage, so ", path, " must end in .gpkg");
  const Linker::Options linking{double(call.integer("reach", 1, 10'000).value()),
                                call.integer("gap", 0, 100).value()};
  const RegionInput input(call, "il");
  const auto open = [&](size_t index) {
    std::shared_ptr<Source> frame = input.open(index);
    if (!same_grid(*frame, *input.first))
      fail(frame->name, " is not on the grid of ", input.first->name, ": warp the frames to one grid");
    return frame;
  };
  // Images in memory may share a pipeline.
  const MapSeries maps(input.size(), open, std::ranges::count(call.list("il"), "") == 0);
  if (!maps.name_conflict.empty()) fail(maps.name_conflict, ", so their regions cannot be linked");
  require_distinct({path}, maps.files);
  std::string summary = write_tracks(maps, path, input.options, linking, call.log, progress);
  call.mention_fill(*input.first);
  return summary;
}

void run(Invocation& call) {
  call.team.on_leader([&] {
    std::string summary;
    call.watch("Tracking", [&](const Progress& progress) { summary = track(call, progress); });
    call.log.info(summary);
  });
}

}  // namespace

Application track_regions() {
  using enum Kind;
  const Parameters own{
      Parameter{kRasters, "il", "Frames",
                "Class rasters, or images with -below or -above, on one grid and in any order. Their times "
                "come from their metadata or names."}
          .required(),
      Parameter{kFileOutput, "out", "Regions and tracks", "A GeoPackage."}.required().with_extension(".gpkg"),
      {kInteger, "minsize", "Least size", "In pixels; smaller regions are left out. Default: 1."},
      Parameter{kInteger, "reach", "Fastest motion", "In pixels from one frame to the next."}.with_default(
          "50"),
      Parameter{kInteger, "gap", "Frames to bridge",
                "A track goes on if its region is missing from no more than these."}
          .with_default("1")};
  return {.name = "TrackRegions",
          .brief = "Follows regions, such as storms, from frame to frame, through merges and splits.",
          .details =
              "The layer regions has each region's hull, measures, time and track. The layer tracks has each "
              "track as a line, with its lifetime, speed, direction and growth. Regions are linked by the "
              "overlap "
              "of their pixels, once the local motion is allowed for.",
          .limitations =
              "A region cannot change its class. One frame's regions are held in memory for each thread.",
          .see_also = "ConvexHulls, OutlineRegions",
          .category = "Vector Data Manipulation",
          .traits = {},
          .parameters = joined({own, region_parameters(), {memory_parameter()}}),
          .example = "-il a.nc b.nc c.nc -below 220 -minsize 10 -out tracks.gpkg",
          .run = run};
}

}  // namespace nephos
