#include "applications/region_input.h"
#include "core/text.h"
#include "pipeline/vector_hulls.h"

namespace nephos {
namespace {

void refuse(const Invocation& call, const std::vector<std::string>& keys, const std::string& grouping,
            const char* input) {
  for (const std::string& key : keys) {
    if (call.given(key)) fail("-", key, " does not apply to ", input);
  }
  if (call.word("by") == grouping) fail("-by ", grouping, " does not apply to ", input);
}

size_t from_raster(Invocation& call) {
  refuse(call, {"field", "layer"}, "feature", "a raster");
  if (call.word("device") == "gpu")
    fail("-device gpu does not apply to a raster, whose regions stream through the CPU");
  const std::string by = call.word("by");
  RegionInput input(call, "in");
  input.options.grouping = by == "class" ? RasterGrouping::kClass
                           : by == "all" ? RasterGrouping::kAll
                                         : RasterGrouping::kRegion;
  size_t count = 0;
  call.watch("Outlining", [&](const Progress& progress) {
    require_distinct({call.word("out")}, input.first->files);
    count = write_outlines(*input.first, call.word("out"), input.options, call.team, progress);
  });
  call.mention_fill(*input.first);
  return count;
}

size_t from_layer(Invocation& call) {
  using Grouping = VectorHullOptions::Grouping;
  refuse(call, {"neighbours", "minsize", "classes", "mask", "nodata", "below", "above", "band"}, "region",
         "a vector layer");
  const std::string by = call.word("by"), field = call.word("field");
  if (by == "class" && field.empty()) fail("-by class needs -field, the field that holds the class");
  if (by == "all") refuse(call, {"field"}, "", "-by all");
  const Grouping grouping = by == "feature" ? Grouping::kFeature
                            : field.empty() ? Grouping::kAll
                                            : Grouping::kValue;
  return write_vector_hulls(call.word("vec"), call.word("out"),
                            {grouping, call.word("layer"), field, call.resources().device}, call.log);
}

void run(Invocation& call) {
  if (call.given("in") == call.given("vec")) fail("Give either -in, a class raster, or -vec, a vector layer");
  size_t count = 0;
  call.given("in") ? void(count = from_raster(call)) : call.team.on_leader([&] { count = from_layer(call); });
  call.log.info(text(count, " hulls are in ", call.word("out")));
}

}  // namespace

Application convex_hulls_application() {
  using enum Kind;
  const Parameters own{
      region_raster_parameter(),
      {kFile, "vec", "Vector layer", "Points, lines or polygons, or a CSV file of coordinates."},
      Parameter{kFileOutput, "out", "Hulls", "A GeoPackage, or any other format that OGR writes."}
          .required()
          .with_extension(".gpkg"),
      Parameter{kChoice, "by", "One hull for each", "What is grouped."}.with_choices(
          {{"auto", "Region of a raster; value of -field, or all, of a layer"},
           {"region", "Connected region of a raster"},
           {"class", "Class of a raster, or value of -field"},
           {"feature", "Feature of a layer"},
           {"all", "All together"}}),
      {kText, "field", "Field", "Groups a layer's features, or with -by feature is copied."},
      {kText, "layer", "Layer", "Only needed where the file has several."},
      {kInteger, "minsize", "Least size", "In pixels; smaller regions or classes are left out. Default: 1."}};
  return {
      .name = "ConvexHulls",
      .brief =
          "Outlines the regions of a class raster, or the geometries of a layer, with exact convex hulls.",
      .details =
          "Give -in or -vec. Each hull carries its class or group, a count, and areas and lengths in metres. "
          "A hull that is one point or one line goes to a layer of that type. A group across the date line "
          "gets its narrow hull, with longitudes beyond 180.",
      .limitations =
          "Hulls are planar, in the input's coordinates. A vector layer's vertices are held in memory.",
      .see_also = "ClassifyPNN, OutlineRegions",
      .category = "Vector Data Manipulation",
      .traits = {.gpu_inputs = {"vec"}, .shared_by_ranks = true},
      .parameters = joined({own, region_parameters(), {device_parameter(), memory_parameter()}}),
      .example = "-in classes.tif -out hulls.gpkg",
      .run = run};
}

}  // namespace nephos
