#include <otbWrapperApplicationFactory.h>

#include "applications/application.h"
#include "core/text.h"
#include "pipeline/mpi/team.h"
#include "pipeline/training/training_job.h"

namespace otb::Wrapper {

class TrainPNN : public nephos::Application {
 public:
  using Self = TrainPNN;
  using Pointer = itk::SmartPointer<Self>;
  itkNewMacro(Self);
  itkTypeMacro(TrainPNN, otb::Application);

 private:
  void DoInit() override {
    SetName("TrainPNN");
    SetDescription("Trains a probabilistic neural network on the texture of labelled areas.");
    SetDocLongDescription(
        "Draws patterns from the labels, chooses features and bandwidths, and estimates the accuracy on "
        "areas or "
        "scenes that were held out. A texture option that is not given is searched, and one that is given "
        "bounds "
        "the search. With -features nothing is searched but the bandwidths, and the options' defaults apply. "
        "The "
        "model holds the whole recipe for ClassifyPNN.");
    SetDocLimitations(nephos::text("Class codes run from 0 to ", nephos::kMaxClassCode, ". At most ",
                                   nephos::kMaxClasses, " classes, ", nephos::kMaxModelFeatures,
                                   " features and ", nephos::kMaxPatterns, " patterns."));
    SetDocAuthors("Nephos");
    SetDocSeeAlso("ClassifyPNN, TextureFeatures");
    AddDocTag(Tags::Learning);

    add(ParameterType_InputImageList, "il", "Input images",
        "With the same bands and resolution. The band files of one scene are one image.", kMandatory);
    add(ParameterType_InputFilenameList, "labels", "Labels",
        "Vector files, or class rasters in which 0 and no-data are unlabelled: one for all images, or one "
        "for each.",
        kMandatory);
    add(ParameterType_String, "field", "Class field",
        "Integers are kept as codes; texts are numbered from 1 in sorted order.");
    SetParameterString("field", "class", false);
    add(ParameterType_String, "layer", "Layer", "Only needed where several layers of a file have the field.");
    add(ParameterType_OutputFilename, "out", "Model", "A JSON file.", kMandatory);
    add(ParameterType_OutputFilename, "report", "Report",
        "An HTML page on the accuracy, the features and the classes.");
    add(ParameterType_OutputFilename, "figures", "Figures", "The report's figures as JSON.");
    add_texture_options();
    add(ParameterType_Double, "sigma", "Bandwidth",
        "In standard deviations of each feature. Default: tuned for each feature.");
    add(ParameterType_Int, "patterns", "Patterns for each class",
        "At most. Default: 3000 shared among the classes, but 200 each or more.");
    add(ParameterType_StringList, "priors", "Priors",
        "equal (the default), proportional to the labelled pixels, or a number for each class by ascending "
        "code.");
    add(ParameterType_Int, "seed", "Seed", "The same seed gives the same model.");
    SetDefaultParameterInt("seed", 0);
    add(ParameterType_InputFilename, "legend", "Legend",
        "A table with the columns class, name and colour. Default: the WMO's cloud genera and species, if "
        "the classes are those.");
    add(ParameterType_Group, "valid", "Validation", "Separate data to estimate the accuracy on.", kMandatory);
    add(ParameterType_InputImageList, "valid.il", "Validation images", "Like -il.");
    add(ParameterType_InputFilenameList, "valid.labels", "Validation labels", "Like -labels.");
    add_force();
    add_validity_options();
    add_keep_fill();
    add_device();
    SetParameterDescription("device",
                            "Training needs features only at its samples, and always runs on the CPU.");
    add_memory();

    SetDocExampleParameterValue("il", "a.tif b.tif");
    SetDocExampleParameterValue("labels", "areas.gpkg");
    SetDocExampleParameterValue("field", "class");
    SetDocExampleParameterValue("out", "model.json");
  }

  nephos::TrainingJob::Set set(const std::string& images, const std::string& labels) {
    if (HasValue(images) != HasValue(labels)) nephos::fail("-", images, " and -", labels, " go together");
    if (!HasValue(images)) return {};
    return {scenes(images), GetParameterStringList(labels)};
  }

  void run() override {
    const auto optional = [this](const char* key) { return HasValue(key) ? GetParameterString(key) : ""; };
    const nephos::TrainingJob job{.training = set("il", "labels"),
                                  .validation = set("valid.il", "valid.labels"),
                                  .field = GetParameterString("field"),
                                  .layer = optional("layer"),
                                  .texture = texture_choices(),
                                  .sigma = number("sigma"),
                                  .patterns = integer("patterns", 1, nephos::kMaxPatterns),
                                  .priors = words("priors"),
                                  .seed = GetParameterInt("seed"),
                                  .legend = optional("legend"),
                                  .model_path = GetParameterString("out"),
                                  .report_path = optional("report"),
                                  .figures_path = optional("figures"),
                                  .memory = memory(),
                                  .force = forced()};
    if (device() == nephos::Device::kGpu)
      log().warning("Training runs on the CPU; the model serves the GPU too");
    std::vector<std::string> summary;
    nephos::team::leader_alone([&] {
      watch("Training", [&](const auto& progress) { summary = run_training(job, log(), progress); });
    });
    for (const std::string& line : summary) log().info(line);
  }
};

}  // namespace otb::Wrapper

OTB_APPLICATION_EXPORT(otb::Wrapper::TrainPNN)
