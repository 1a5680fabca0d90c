#include "applications/invocation.h"
#include "applications/shared_parameters.h"
#include "core/accuracy/area_unit.h"
#include "core/text.h"
#include "geo/labels/legends.h"
#include "pipeline/maps/assessing.h"
#include "pipeline/maps/assessment_files.h"

namespace nephos {
namespace {

MapAssessment assess(Invocation& call, const Progress& progress) {
  const auto source = call.open_classes("in");
  const ClassMap map(*source);
  const AssessOptions options{call.given("legend") ? read_legend(call.word("legend")) : Legend(),
                              call.flag("probability")};
  Reference reference = read_reference(call.word("labels"), call.word("field"), call.word("layer"), *source);
  std::vector<std::string> inputs = source->files;
  inputs.insert(inputs.end(), reference.files.begin(), reference.files.end());
  if (call.given("legend")) inputs.push_back(call.word("legend"));
  MapAssessment found = assess_map(map, std::move(reference), options, progress);
  write_assessment(found, call.word("report"), call.word("figures"), call.word("table"), inputs);
  return found;
}

void summarise(const MapAssessment& found, const Log& log) {
  for (const std::string& warning : found.warnings) log.warning(warning);
  log.info(found.method());
  const AreaUnit unit(found.area, found.in_metres);
  const auto accuracy = [](const std::optional<Estimate>& each) {
    return each ? html::decimal(each->value) : "unknown";
  };
  for (size_t c = 0; c < found.classes.size(); ++c) {
    const auto& [share, users, producers] = found.accuracy.classes[c];
    log.info(text(found.classes[c].name, ": ", unit(share.value * found.area), " ± ",
                  unit(share.margin * found.area), " ", unit.name, "; user's accuracy ", accuracy(users),
                  ", producer's ", accuracy(producers)));
  }
  log.info(found.headline());
}

void run(Invocation& call) {
  call.team.on_leader([&] {
    MapAssessment found;
    call.watch("Assessing", [&](const Progress& progress) { found = assess(call, progress); });
    summarise(found, call.log);
  });
}

}  // namespace

Application assess_map_application() {
  using enum Kind;
  const Parameters own{
      class_raster_parameter().required(),
      Parameter{kFile, "labels", "Reference",
                "The true classes: labelled points, best from SampleMap; or polygons; or a class raster. In "
                "any CRS."}
          .required(),
      Parameter{kText, "field", "Class field", "It holds the map's codes, or the names of its classes."}
          .with_default("class"),
      {kText, "layer", "Layer", "Only needed where several layers have the field."},
      Parameter{kFileOutput, "report", "Report", "An HTML page that needs no other file."}.with_extension(
          ".html"),
      {kFileOutput, "figures", "Figures", "The report's figures as JSON."},
      {kFileOutput, "table", "Table", "A CSV file with a row for each class."},
      {kFlag, "probability", "The reference is a probability sample",
       "Drawn at random over the whole map, or within its classes. Points from SampleMap are known to be."},
      {kFile, "legend", "Legend",
       "A table with the columns class, name and colour, for a map that lacks names."}};
  return {.name = "AssessMap",
          .brief = "Estimates a map's accuracy and the true areas of its classes, with 95% intervals.",
          .details =
              "It follows Olofsson and others (2014): the error matrix in proportions of area, the overall, "
              "user's and "
              "producer's accuracy, and areas that are corrected for the map's errors. Points are weighted "
              "by their "
              "strata, a polygon counts as one observation, and a raster is a census. It says when the "
              "reference is "
              "not a probability sample.",
          .limitations = text("The reference is taken to be right. At most ", kMaxClasses, " classes."),
          .see_also = "SampleMap, ClassAreas",
          .category = "Learning",
          .traits = {},
          .parameters = joined({own, validity_parameters(), {memory_parameter()}}),
          .example = "-in classes.tif -labels points.gpkg -field class -report accuracy.html",
          .run = run};
}

}  // namespace nephos
