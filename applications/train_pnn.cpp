#include "applications/invocation.h"
#include "applications/shared_parameters.h"
#include "core/text.h"
#include "pipeline/training/training_job.h"

namespace nephos {
namespace {

TrainingJob::Set labelled_images(Invocation& call, const std::string& images, const std::string& labels) {
  if (call.given(images) != call.given(labels)) fail("-", images, " and -", labels, " go together");
  return {call.scenes(images), call.list(labels)};
}

void run(Invocation& call) {
  const TrainingJob job{.training = labelled_images(call, "il", "labels"),
                        .validation = labelled_images(call, "valid.il", "valid.labels"),
                        .field = call.word("field"),
                        .layer = call.word("layer"),
                        .texture = call.texture_choices(),
                        .sigma = call.number("sigma"),
                        .patterns = call.integer("patterns", 1, kMaxPatterns),
                        .priors = call.words("priors"),
                        .seed = call.integer("seed", INT32_MIN, INT32_MAX).value(),
                        .legend = call.word("legend"),
                        .previous = call.word("previous"),
                        .model_path = call.word("out"),
                        .report_path = call.word("report"),
                        .figures_path = call.word("figures"),
                        .memory = call.memory(),
                        .force = call.flag("force"),
                        .cache = call.training_cache()};
  if (call.word("device") == "gpu")
    call.log.warning("Training runs on the CPU; the model serves the GPU too");
  std::vector<std::string> summary;
  call.team.on_leader([&] {
    call.watch("Training",
               [&](const Progress& progress) { summary = run_training(job, call.log, progress); });
  });
  for (const std::string& line : summary) call.log.info(line);
}

}  // namespace

Application train_pnn() {
  using enum Kind;
  const Parameters files{
      Parameter{kRasters, "il", "Input images",
                "With the same bands and resolution. The band files of one scene are one image."}
          .required(),
      Parameter{kLayers, "labels", "Labels",
                "Vector files, or class rasters in which 0 and no-data are unlabelled: one for all images, "
                "or one for each."}
          .required(),
      Parameter{kText, "field", "Class field",
                "Integers are kept as codes; texts are numbered from 1 in sorted order."}
          .with_default("class"),
      {kText, "layer", "Layer", "Only needed where several layers of a file have the field."},
      Parameter{kFileOutput, "out", "Model", "A JSON file."}.required().with_extension(".json"),
      {kFileOutput, "report", "Report", "An HTML page with the map, the accuracy and the labels to check."},
      {kFileOutput, "figures", "Figures", "The report's figures as JSON."}};
  const Parameters network{
      {kNumber, "sigma", "Bandwidth",
       "In standard deviations of each feature, or without -features of a class. Default: from the samples."},
      {kInteger, "patterns", "Patterns for each class",
       "At most. Default: 16 in each network, which never has over 256, or with -features 3000 shared among "
       "the classes, but 200 each "
       "or more."},
      {kWords, "priors", "Priors",
       "equal, proportional to the labelled pixels, or a number for each class by ascending code. Default: "
       "the root "
       "of each class's share of the images, or with -features equal."},
      Parameter{kInteger, "seed", "Seed", "The same seed gives the same model."}.with_default("0"),
      {kFile, "legend", "Legend",
       "A table with the columns class, name and colour. Default: the WMO's cloud genera and species, if the "
       "classes are those."},
      {kFile, "previous", "Previous model",
       "The log and the figures then say how much of the map has changed since it."},
      {kGroup, "valid", "Validation", "Separate data to estimate the accuracy on."},
      {kRasters, "valid.il", "Validation images", "Like -il."},
      {kLayers, "valid.labels", "Validation labels", "Like -labels."}};
  const Parameter device =
      device_parameter("Training needs features only at its samples, and always runs on the CPU.");
  return {
      .name = "TrainPNN",
      .brief = "Trains a probabilistic neural network on the texture of labelled areas.",
      .details =
          "Trains a committee of small networks, from the pixel's bands to the texture of wide windows, and "
          "estimates its accuracy on areas or scenes that were held out. It reads all bands; -bands and the "
          "largest -radius bound what it "
          "sees. With -features it trains one exact network on those features. The model holds all that "
          "ClassifyPNN needs.",
      .limitations = text("Class codes run from 0 to ", kMaxClassCode, ". At most ", kMaxClasses,
                          " classes, ", kMaxModelFeatures, " features and ", kMaxPatterns, " patterns."),
      .see_also = "ClassifyPNN, AssessMap, TextureFeatures",
      .category = "Learning",
      .traits = {},
      .parameters =
          joined({files, texture_parameters(), network, scene_parameters(), {device, memory_parameter()}}),
      .example = "-il a.tif b.tif -labels areas.gpkg -field class -out model.json",
      .run = run};
}

}  // namespace nephos
