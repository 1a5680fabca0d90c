#include "applications/invocation.h"
#include "applications/shared_parameters.h"
#include "core/text.h"
#include "pipeline/model_file.h"
#include "pipeline/ranges.h"

namespace nephos {
namespace {

Operation operation_for(const Invocation& call, int step, Source& source) {
  if (call.given("model")) {
    for (const Parameter& option : texture_parameters()) {
      if (call.word(option.key) != option.default_value)
        fail("-model holds the whole recipe, so -", option.key, " cannot be given with it");
    }
    const Model model = read_model(call.word("model"), call.team);
    call.require_compatible(model, source, call.team);
    log_levels(model.recipe, call.log);
    return texture_operation(model, step, source, call.resources());
  }
  const TextureChoices choices = call.texture_choices();
  Recipe recipe = choices.recipe();
  source.require_bands(recipe.bands());
  find_levels(recipe, source, choices.range, call.team);
  log_levels(recipe, call.log);
  return texture_operation(recipe, step, source, call.resources());
}

void run(Invocation& call) {
  const int step = call.integer("step", 1, Operation::kMaxStep).value();
  const auto source = call.scenes("in").front()();
  call.deliver(operation_for(call, step, *source), source, call.team, {"out"}, {call.word("model")});
}

}  // namespace

Application texture_features() {
  using enum Kind;
  const Parameters files{
      Parameter{kRaster, "in", "Input image", "Of any real pixel type."}.required(),
      Parameter{kRasterOutput, "out", "Features", "A float band for each feature; NaN is no-data."}
          .required()};
  const Parameters others{
      {kFile, "model", "Model", "In place of the options above: the features of this model from TrainPNN."},
      Parameter{kInteger, "step", "Step", "Computes only every Nth pixel, across and down."}.with_default(
          "1")};
  return {.name = "TextureFeatures",
          .brief = "Computes texture statistics in a window around every pixel.",
          .details =
              "First-order, co-occurrence (GLCM), difference vector (GLDV), sum and difference histogram "
              "(SADH) and run-length (GLRL) statistics, for any bands, windows and offsets in one pass. "
              "Windows are cropped at the "
              "border, and invalid pixels take no part. Each output band is named after its feature. The "
              "default features are glcm energy, entropy, correlation, homogeneity, contrast, shade, "
              "prominence and variance.",
          .limitations = text("At most ", kMaxFeatures, " features. Complex pixels are refused."),
          .see_also = "TrainPNN, HaralickTextureExtraction",
          .category = "Feature Extraction",
          .traits = {.gpu_inputs = {"in"}, .shared_by_ranks = true},
          .parameters = joined({files,
                                texture_parameters(),
                                others,
                                scene_parameters(),
                                {device_parameter(), memory_parameter()}}),
          .example = "-in scene.tif -features glcm.entropy stats.stddev -out features.tif",
          .run = run};
}

}  // namespace nephos
