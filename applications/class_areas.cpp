#include "applications/invocation.h"
#include "applications/shared_parameters.h"
#include "core/text.h"
#include "geo/gdal_support.h"
#include "geo/vector/layers.h"
#include "pipeline/maps/area_table.h"
#include "pipeline/maps/frequency.h"

namespace nephos {
namespace {

Zoning zoning_of(const Invocation& call) {
  if (call.given("vec") && call.given("cell")) fail("Give either -vec or -cell");
  if (!call.given("vec") && (call.given("field") || call.given("layer")))
    fail("-field and -layer go with -vec");
  Zoning zoning{{}, call.given("vec") && call.word("field").empty(), call.number("cell")};
  if (!(zoning.cell_size.value_or(1) > 0)) fail("-cell must be above 0");
  if (call.given("vec"))
    zoning.zones.emplace(*open_vectors(call.word("vec")), call.word("layer"),
                         std::vector{call.word("field")});
  return zoning;
}

// With the colours of the first map.
std::vector<MapClass> classes_of(const MapSeries& maps, std::set<int> codes) {
  const auto first = maps.open(0);
  first->class_names = maps.class_names;
  for (const auto& [code, name] : maps.class_names) codes.insert(code);
  if (codes.empty()) fail("No map has a pixel with a class");
  if (codes.size() > kMaxClasses)
    fail("The maps have ", codes.size(), " classes between them, and the limit is ", kMaxClasses);
  return ClassMap(*first).classes(codes);
}

size_t measure_areas(Invocation& call, const Progress& progress) {
  const auto cache = CacheLimit::for_streaming(omp_get_max_threads());
  const std::vector<std::string> names = call.list("il");
  const Zoning zoning = zoning_of(call);
  // Images in memory may share a pipeline.
  const MapSeries maps(
      names.size(), [&](size_t i) { return call.open_classes("il", i); }, std::ranges::count(names, "") == 0);
  std::vector<std::string> inputs = maps.files, outputs{call.word("out")};
  if (zoning.zones) inputs.insert(inputs.end(), zoning.zones->files.begin(), zoning.zones->files.end());
  if (zoning.zones) inputs.push_back(call.word("vec"));

  std::optional<Target> target;
  std::optional<StagedFile> page;
  if (call.given("frequency")) outputs.push_back(target.emplace(call.word("frequency")).path);
  if (call.given("plot")) outputs.push_back(call.word("plot")), page.emplace(call.word("plot"));
  require_distinct(outputs, inputs);
  if (target && target->box) fail("-frequency covers all of the first map, and takes no box");
  if (!maps.name_conflict.empty()) {
    if (target || page)
      fail(maps.name_conflict,
           ", so their classes cannot be put together: recode one, or ask for the table alone");
    call.log.warning(maps.name_conflict + ": group the table by name, not by class");
  }

  const double share = target ? 0.4 : 1;
  std::optional<AreaTable> counted;
  for (std::set<int> codes; !counted || counted->lacks_rows(); codes = counted->codes)
    counted.emplace(maps, zoning, call.word("out"), page.has_value(), codes, part_of(progress, 0, share));
  AreaTable& table = *counted;
  table.report(maps, call.log);
  std::vector<const StagedFile*> files{&table.close()};
  std::optional<FrequencyMap> frequency;
  if (target) {
    frequency.emplace(maps, classes_of(maps, table.codes), *target, call.memory(), call.log,
                      part_of(progress, share, 1));
    files.push_back(&frequency->file());
  }
  if (page) {
    table.plot.classes = classes_of(maps, table.codes);
    page->write(to_html(table.plot)), files.push_back(&*page);
  }
  commit_together(files, inputs);
  return table.rows();
}

void run(Invocation& call) {
  call.team.on_leader([&] {
    size_t rows = 0;
    call.watch("Measuring", [&](const Progress& progress) { rows = measure_areas(call, progress); });
    call.log.info(text(rows, " rows are in ", call.word("out")));
  });
}

}  // namespace

Application class_areas() {
  using enum Kind;
  const Parameters own{
      Parameter{kRasters, "il", "Class rasters",
                "Any number, on any grids. Their times come from their metadata or names."}
          .required(),
      Parameter{kFileOutput, "out", "Table", "A CSV file, or any other format that OGR writes."}
          .required()
          .with_extension(".csv"),
      {kFile, "vec", "Zones",
       "Polygons in any CRS, which may overlap. A zone has the pixels whose centres it covers."},
      {kText, "field", "Zone field",
       "Names the zones; features with one value are one zone. Default: each feature's id."},
      {kText, "layer", "Layer", "Only needed where the file has several."},
      {kNumber, "cell", "Cell size", "In place of zones, a grid of squares, in the units of the maps' CRS."},
      {kFileOutput, "frequency", "Frequencies",
       "A raster on the first map's grid, with a band for each class: how often a pixel had it, of the times "
       "that it had any."},
      {kFileOutput, "plot", "Plot",
       "An HTML page with the shares of the classes over time, by map and by zone."}};
  return {
      .name = "ClassAreas",
      .brief = "Tabulates the ground area and the fraction of each class, by map and by zone or grid cell.",
      .details =
          "The table has a row for each map, zone and class, with the map's time, the pixels, the area in "
          "square "
          "metres, and the fraction of what is classified. These are areas as mapped; AssessMap corrects "
          "them for "
          "the map's errors.",
      .limitations = text("At most ", kMaxClasses, " classes and ", Cells::kMost,
                          " cells in a map. Zones are held in memory."),
      .see_also = "AssessMap, OutlineRegions",
      .category = "Learning",
      .traits = {},
      .parameters = joined({own, validity_parameters(), {memory_parameter()}}),
      .example = "-il a.tif b.tif -out table.csv -vec zones.gpkg -field name",
      .run = run};
}

}  // namespace nephos
