#include <otbWrapperApplicationFactory.h>

#include "applications/application.h"
#include "core/text.h"
#include "pipeline/model_file.h"

namespace otb::Wrapper {

class TextureFeatures : public nephos::Application {
 public:
  using Self = TextureFeatures;
  using Pointer = itk::SmartPointer<Self>;
  itkNewMacro(Self);
  itkTypeMacro(TextureFeatures, otb::Application);

 private:
  void DoInit() override {
    SetName("TextureFeatures");
    SetDescription("Computes texture statistics in a window around every pixel.");
    SetDocLongDescription(
        "First-order, co-occurrence (GLCM), difference vector (GLDV) and sum and difference histogram (SADH) "
        "statistics, for any bands, windows and offsets in one pass. Windows are cropped at the border, and "
        "invalid pixels take no part. Each output band is named after its feature. The default features are "
        "glcm energy, entropy, correlation, homogeneity, contrast, shade, prominence and variance.");
    SetDocLimitations(
        nephos::text("At most ", nephos::kMaxFeatures, " features. Complex pixels are refused."));
    SetDocAuthors("Nephos");
    SetDocSeeAlso("TrainPNN, HaralickTextureExtraction");
    AddDocTag(Tags::FeatureExtraction);

    add(ParameterType_InputImage, "in", "Input image", "Of any real pixel type.", kMandatory);
    add(ParameterType_OutputImage, "out", "Features", "A float band for each feature; NaN is no-data.",
        kMandatory);
    add_texture_options();
    add(ParameterType_InputFilename, "model", "Model",
        "In place of the options above: the features of this model from TrainPNN.");
    add_force();
    add(ParameterType_Int, "step", "Step", "Computes only every Nth pixel, across and down.");
    SetDefaultParameterInt("step", 1);
    add_validity_options();
    add_keep_fill();
    add_device();
    add_memory();

    SetDocExampleParameterValue("in", "scene.tif");
    SetDocExampleParameterValue("features", "glcm.entropy stats.stddev");
    SetDocExampleParameterValue("out", "features.tif");
  }

  nephos::Recipe recipe_for(nephos::Source& source) {
    if (HasValue("model")) {
      for (const char* key :
           {"features", "bands", "radius", "offsets", "levels", "range.min", "range.max", "range.bands"}) {
        if (HasValue(key))
          nephos::fail("-model holds the whole recipe, so -", key, " cannot be given with it");
      }
      const nephos::Model model = nephos::read_model(GetParameterString("model"));
      require_fit(model, source);
      return model.recipe;
    }
    const nephos::TextureChoices choices = texture_choices();
    nephos::Recipe recipe = choices.recipe();
    source.require_bands(recipe.bands());
    find_ranges(recipe, source, choices.range);
    return recipe;
  }

  void run() override {
    const int step = integer("step", 1, nephos::Operation::kMaxStep).value_or(1);
    const auto source = open("in");
    const nephos::Recipe recipe = recipe_for(*source);
    for (const auto& [band, range] : recipe.ranges) {
      log().info(
          nephos::text("Band ", band, ": ", recipe.levels, " levels from ", range.low, " to ", range.high));
    }
    deliver(texture_operation(recipe, step, *source, device(), log()), source, {"out"},
            {GetParameterString("model")});
  }
};

}  // namespace otb::Wrapper

OTB_APPLICATION_EXPORT(otb::Wrapper::TextureFeatures)
