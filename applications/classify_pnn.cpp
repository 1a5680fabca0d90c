#include <filesystem>

#include <otbWrapperApplicationFactory.h>

#include "applications/application.h"
#include "core/text.h"
#include "geo/scene/open_source.h"
#include "geo/vector/hull_writer.h"
#include "pipeline/fit.h"
#include "pipeline/hulls/hulls.h"
#include "pipeline/model_file.h"
#include "pipeline/mpi/farm.h"
#include "pipeline/mpi/team.h"
#include "pipeline/raster/writer.h"

namespace otb::Wrapper {

class ClassifyPNN : public nephos::Application {
 public:
  using Self = ClassifyPNN;
  using Pointer = itk::SmartPointer<Self>;
  itkNewMacro(Self);
  itkTypeMacro(ClassifyPNN, otb::Application);

 private:
  void DoInit() override {
    SetName("ClassifyPNN");
    SetDescription("Maps classes from image texture with a model from TrainPNN.");
    SetDocLongDescription(
        "Computes the model's features and gives each pixel the class of highest Parzen density, in one "
        "streaming "
        "pass. The model holds the whole recipe, so there is no texture option. A pixel with a no-data "
        "feature is "
        "not classified. Give -in and -out for one image, or -il and -outdir for many.");
    SetDocLimitations(
        "The image must have the bands, the resolution and the scale of values of those the model was "
        "trained on.");
    SetDocAuthors("Nephos");
    SetDocSeeAlso("TrainPNN, ClassificationMapRegularization");
    AddDocTag(Tags::Learning);

    add(ParameterType_InputImage, "in", "Input image", "The image to classify.");
    add(ParameterType_InputFilename, "model", "Model", "A file written by TrainPNN.", kMandatory);
    add(ParameterType_OutputImage, "out", "Class map", "Class codes, with a palette and class names.");
    SetDefaultOutputPixelType("out", ImagePixelType_uint8);
    add(ParameterType_OutputImage, "confidence", "Confidence",
        "The probability of each pixel's class, from 0 to 1.");
    add(ParameterType_OutputImage, "probabilities", "Probabilities",
        "A band for each class, by ascending code.");
    add(ParameterType_OutputFilename, "hulls", "Hulls",
        "The convex hull of each region of -out, as ConvexHulls gives it.");
    add(ParameterType_InputImageList, "il", "Input images",
        "In place of -in: images to classify in one run.");
    add(ParameterType_Directory, "outdir", "Output folder",
        "With -il: a.tif or a.jpg gives a.tif in this folder.");
    add(ParameterType_Group, "unknown", "Unknown class", "It gets the code above the model's highest.",
        kMandatory);
    add(ParameterType_Double, "unknown.confidence", "Least confidence",
        "Pixels with a lower confidence are unknown.");
    add(ParameterType_Bool, "unknown.novel", "Novel pixels",
        "Pixels less like the patterns than 99% of held-out samples were are unknown.");
    add(ParameterType_Int, "majority", "Radius of speck removal",
        "Each pixel takes the commonest class within this radius.");
    SetDefaultParameterInt("majority", 0);
    add_force();
    add_validity_options();
    add_keep_fill();
    add_device();
    add_choice("split", "MPI split", "What the ranks share out under mpirun. The map is the same.",
               {{"rows", "Rows, or the images of a long list: the faster"}, {"classes", "Classes"}});
    add_memory();

    SetDocExampleParameterValue("in", "scene.tif");
    SetDocExampleParameterValue("model", "model.json");
    SetDocExampleParameterValue("out", "classes.tif");
  }

  // Which output a command needs depends on its input.
  void DoUpdateParameters() override {
    HasValue("il") ? MandatoryOff("in") : MandatoryOn("in");
    HasValue("il") || HasValue("confidence") || HasValue("probabilities") ? MandatoryOff("out")
                                                                          : MandatoryOn("out");
  }

  void run() override {
    const bool one = HasValue("in") || given("out") || given("confidence") || given("probabilities");
    if (one == (given("il") || given("outdir")) || given("il") != given("outdir")) {
      nephos::fail("Give either -in with -out, -confidence or -probabilities, or -il with -outdir");
    }
    if (HasValue("hulls") && !given("out")) nephos::fail("-hulls needs -out, the map that they outline");
    const nephos::Model model = nephos::read_model(GetParameterString("model"));
    one ? classify_one(model) : classify_list(model);
  }

  nephos::MapOptions map_options() const {
    const double confidence = number("unknown.confidence").value_or(0);
    nephos::require_between("-unknown.confidence", confidence, 0.0, 1.0);
    return {{confidence, GetParameterInt("unknown.novel") != 0},
            integer("majority", 0, nephos::MapOptions::kMaxMajority).value_or(0),
            GetParameterString("split") == "classes"};
  }

  void classify_one(const nephos::Model& model) {
    const auto source = open("in");
    require_fit(model, *source);
    const std::string model_path = GetParameterString("model"), hulls = GetParameterString("hulls");
    const std::string map = hulls.empty() ? "" : nephos::Target(GetParameterString("out")).path;
    if (!hulls.empty()) {  // what could refuse them is asked before the map is written
      const std::string crs = source->georeference.ground_crs();
      if (crs.empty()) log().warning(source->name + nephos::kWithoutCrs);
      nephos::require_place_for_hulls(hulls, crs);
      nephos::require_distinct({hulls, map}, source->files);
      nephos::require_distinct({hulls}, {model_path});
    }
    deliver(classify_operation(model, map_options(), double(source->bounds.area()), device(), log()), source,
            {"out", "confidence", "probabilities"}, {model_path});
    if (hulls.empty()) return;
    // Another host's file system could still show an earlier map.
    nephos::team::leader_alone([&] {
      watch("Writing " + hulls,
            [&](const auto& progress) { write_raster_hulls(*nephos::open_codes(map), hulls, {}, progress); });
    });
  }

  void classify_list(const nephos::Model& model) {
    // Every image is opened before the first is classified, and none is kept open: an archive has thousands.
    const std::filesystem::path folder = GetParameterString("outdir");
    std::vector<std::string> inputs{GetParameterString("model")}, maps;
    double pixels = 0;
    // To a model of one band, each band file is a scene.
    const std::vector<Opener> images = scenes("il", model.input.bands > 1);
    for (const Opener& open_image : images) {
      const auto source = open_image();
      adapt_to(model, *source, forced());
      if (source->files.empty())
        nephos::fail("-il takes files, after which the maps are named; ", source->name, " is none");
      inputs.insert(inputs.end(), source->files.begin(), source->files.end());
      maps.push_back(folder / (source->stem + ".tif"));
      pixels += double(source->bounds.area());
    }
    nephos::require_distinct(maps, inputs);
    const nephos::Operation operation = classify_operation(model, map_options(), pixels, device(), log());
    std::filesystem::create_directories(folder);
    watch(nephos::text("Writing ", maps.size(), " maps"), [&](const nephos::Progress& progress) {
      const auto write = [&](size_t i, const nephos::Progress& own_progress) {
        const auto source = images[i]();
        require_fit(model, *source);
        write_rasters(operation, *source, {nephos::Target(maps[i])}, memory(), own_progress);
      };
      // Ranks take whole images, and each writes its own. They share the last few, so as to end together.
      const size_t ranks = nephos::team::size();
      const size_t whole = ranks == 1 || operation.all_ranks_together ? 0 : maps.size() / ranks * ranks;
      const auto write_alone = [&](size_t i) {
        nephos::team::alone([&] { write(i, [](double) {}); });
        return nephos::Message();
      };
      double done = 0;
      nephos::Farm{whole, 1, write_alone,
                   [&](size_t, const auto&) { progress(++done / double(maps.size())); }}
          .run();
      for (size_t i = whole; i < maps.size(); ++i)
        write(i, [&](double fraction) { progress((double(i) + fraction) / double(maps.size())); });
    });
  }
};

}  // namespace otb::Wrapper

OTB_APPLICATION_EXPORT(otb::Wrapper::ClassifyPNN)
