#include "applications/region_input.h"
#include "geo/gdal_support.h"
#include "geo/vector/vector_file.h"
#include "pipeline/regions/sieved_map.h"

namespace nephos {
namespace {

constexpr double kMaxTolerance = 100;

OutlineOptions with_polygons(const Invocation& call, OutlineOptions options) {
  auto& [tolerance, concave] = options.polygons.emplace(
      OutlineOptions::Polygons{call.number("simplify").value_or(0), call.number("concave")});
  require_between("-simplify", tolerance, 0.0, kMaxTolerance);
  require_between("-concave", concave.value_or(1), 0.001, 1.0);
  if (concave && tolerance > 0) fail("Give either -simplify or -concave");
  return options;
}

size_t outline(Invocation& call, const RegionInput& input, const Progress& progress) {
  const auto cache = CacheLimit::for_streaming(1);
  Source& source = *input.first;
  OutlineOptions options = with_polygons(call, input.options);
  const std::string path = call.word("out");
  require_distinct({path}, source.files);
  if (options.threshold && call.given("map"))
    fail("-map is for a class raster, and does not go with -below or -above");
  if (options.threshold || (options.min_pixels == 1 && !call.given("map")))
    return write_outlines(source, path, options, Team(), progress);
  const int64_t least = std::exchange(options.min_pixels, 1);

  VectorFile::require_place(path, {"regions"}, source.georeference.ground_crs());
  // Without -map it is staged beside the polygons, and never put in place.
  const Target target(call.given("map") ? call.word("map") : path + ".sieved.tif");
  if (target.box) fail("-map covers all of -in, and takes no box");
  require_distinct({path, target.path}, source.files);
  SievedMap sieved(ClassMap(source), target, least, options.diagonals, part_of(progress, 0, 0.5));
  require_distinct(sieved.file().destinations(), source.files);
  const size_t count = write_outlines(sieved.source(), path, options, Team(), part_of(progress, 0.5, 1));
  if (call.given("map")) sieved.file().commit();
  return count;
}

void run(Invocation& call) {
  call.team.on_leader([&] {
    const RegionInput input(call, "in");
    size_t count = 0;
    call.watch("Outlining", [&](const Progress& progress) { count = outline(call, input, progress); });
    call.mention_fill(*input.first);
    call.log.info(text(count, " regions are in ", call.word("out")));
  });
}

}  // namespace

Application outline_regions() {
  using enum Kind;
  const Parameters own{
      region_raster_parameter().required(),
      Parameter{kFileOutput, "out", "Regions", "A GeoPackage, or any other format that OGR writes."}
          .required()
          .with_extension(".gpkg"),
      {kInteger, "minsize", "Minimum mapping unit",
       "In pixels. A smaller region takes the class with which it shares the longest border, or with a "
       "threshold is left out. Default: 1."},
      {kFileOutput, "map", "Map without small regions", "The class raster that the polygons outline."},
      {kNumber, "simplify", "Simplification",
       "How many pixels a border may move; 1 removes the staircase. Neighbours get no gap or overlap. "
       "Default: 0."},
      {kNumber, "concave", "Concave hulls",
       "In place of the true polygons. From 0.001, which follows a region closely, to 1, its convex hull."}};
  return {
      .name = "OutlineRegions",
      .brief = "Turns the regions of a class raster into valid polygons, with their holes and measures.",
      .details =
          "Each region is one multipolygon, with its class, its name, and areas and lengths in metres. Burnt "
          "back into a raster, the polygons give the map, unless they are simplified.",
      .limitations = "A region is held in memory until its last row has been read.",
      .see_also = "ConvexHulls, ClassAreas",
      .category = "Vector Data Manipulation",
      .traits = {},
      .parameters = joined({own, region_parameters(), {memory_parameter()}}),
      .example = "-in classes.tif -out regions.gpkg -minsize 20",
      .run = run};
}

}  // namespace nephos
