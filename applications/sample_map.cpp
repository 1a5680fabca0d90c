#include "applications/invocation.h"
#include "applications/shared_parameters.h"
#include "core/text.h"
#include "pipeline/maps/sampling.h"

namespace nephos {
namespace {

SampleOptions options_of(const Invocation& call) {
  if (call.given("size") && call.given("error")) fail("Give either -size or -error");
  SampleOptions options{{call.integer("size", 2, kMaxSampleSize), call.number("error").value_or(0.02),
                         call.integer("least", 2, kMaxSampleSize)},
                        {},
                        call.integer("seed", INT32_MIN, INT32_MAX).value()};
  if (!(options.design.standard_error > 0 && options.design.standard_error < 0.5))
    fail("-error is a share, such as 0.02 for two percentage points, not ", options.design.standard_error);
  for (const std::string& word :
       call.given("expected") ? call.words("expected") : std::vector<std::string>{"0.8"}) {
    const double accuracy =
        options.expected_accuracies.emplace_back(parse_number<double>(word).value_or(NAN));
    if (!(accuracy > 0 && accuracy < 1)) fail("-expected needs numbers between 0 and 1, not '", word, "'");
  }
  return options;
}

void run(Invocation& call) {
  const SampleOptions options = options_of(call);
  call.team.on_leader([&] {
    const auto source = call.open_classes("in");
    std::vector<std::string> summary;
    call.watch("Sampling", [&](const Progress& progress) {
      summary = write_sample(ClassMap(*source), call.word("out"), options, call.log, progress);
    });
    for (const std::string& line : summary) call.log.info(line);
  });
}

}  // namespace

Application sample_map() {
  using enum Kind;
  const Parameters own{
      class_raster_parameter().required(),
      Parameter{kFileOutput, "out", "Sample",
                "A layer of points, whose field 'class' is left for you to fill in."}
          .required()
          .with_extension(".gpkg"),
      {kInteger, "size", "Number of points", "In all. Default: as many as -error needs."},
      {kNumber, "error", "Standard error",
       "That is wanted for the overall accuracy; its 95% interval reaches twice as far. Default: 0.02."},
      {kInteger, "least", "Least points in a class",
       "Default: 50, or fewer if that would take over three quarters of -size."},
      {kWords, "expected", "Expected accuracy",
       "A guess at the user's accuracy: one for all classes, or one for each by ascending code. Default: "
       "0.8."},
      Parameter{kInteger, "seed", "Seed", "The same seed gives the same points."}.with_default("0")};
  return {.name = "SampleMap",
          .brief = "Draws a stratified random sample of a class raster, to measure its accuracy with.",
          .details =
              "The map's classes are the strata. Rare classes get a least number of points, and the rest go "
              "where they "
              "narrow the overall accuracy most. Give each point its true class without looking at the map, "
              "then run "
              "AssessMap. A file whose points have labels is never replaced.",
          .limitations = text("At most ", kMaxClasses, " classes and ", kMaxSampleSize, " points."),
          .see_also = "AssessMap",
          .category = "Learning",
          .traits = {},
          .parameters = joined({own, validity_parameters(), {memory_parameter()}}),
          .example = "-in classes.tif -out points.gpkg -size 500",
          .run = run};
}

}  // namespace nephos
