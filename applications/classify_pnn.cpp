#include <filesystem>

#include "applications/invocation.h"
#include "applications/shared_parameters.h"
#include "core/text.h"
#include "geo/vector/vector_file.h"
#include "pipeline/compatibility.h"
#include "pipeline/model_file.h"
#include "pipeline/ranks/task_pool.h"
#include "pipeline/regions/hull_follower.h"
#include "pipeline/regions/region_outlines.h"

namespace nephos {
namespace {

Model model_for(const Invocation& call) {
  Model model = read_model(call.word("model"), call.team);
  const std::optional<int> radius = call.integer("smooth", 0, kMaxSmoothing * kCellSide);
  if (!radius) return model;
  if (model.committee()) {
    model.committee()->smoothing = *radius == 0 ? 0 : greater(*radius / kCellSide, 1);
    for (Member& member : model.committee()->members) member.scale.blur *= *radius > 0;
  } else if (*radius > 0) {
    fail("-smooth needs a model that was trained without -features; -majority suits any");
  }
  return model;
}

Operation operation_for(const Invocation& call, const Model& model, double pixels) {
  const double confidence = call.number("unknown.confidence").value_or(0);
  require_between("-unknown.confidence", confidence, 0.0, 1.0);
  const MapOptions options{{confidence, call.flag("unknown.novel")},
                           call.integer("majority", 0, MapOptions::kMaxMajority).value(),
                           call.word("split") == "classes"};
  return classify_operation(model, options, pixels, call.resources());
}

void classify_one(Invocation& call, const Model& model) {
  const auto source = call.scenes("in").front()();
  call.require_compatible(model, *source, call.team);
  const std::string hulls = call.word("hulls");
  const std::vector<std::string> rasters{"out", "confidence", "probabilities"};
  if (!hulls.empty()) {  // whatever could refuse the hulls is checked before the map is written
    const std::string crs = source->georeference.ground_crs();
    if (crs.empty()) call.log.warning(source->name + kWithoutCrs);
    VectorFile::require_place(hulls, {"hulls"}, crs);
    for (const std::string& key : rasters) {
      if (call.given(key)) require_distinct({hulls, Target(call.word(key)).path}, source->files);
    }
    require_distinct({hulls}, {call.word("model")});
  }
  Operation operation = operation_for(call, model, double(source->bounds.area()));
  std::optional<HullFollower> follower;
  if (!hulls.empty()) {
    call.team.on_leader([&] {
      follower.emplace(hulls, operation.layers[kClassesLayer], *source, Target(call.word("out")),
                       call.memory() / 8);
    });
  }
  call.deliver(
      std::move(operation), source, call.team, rasters, {call.word("model")},
      [&](const Rect& chunk, const LayerPixels& codes) { follower ? follower->put(chunk, codes) : void(); });
  if (follower) call.watch("Writing " + hulls, [&](const Progress& progress) { follower->finish(progress); });
}

void classify_list(Invocation& call, const Model& model) {
  // Every image is opened before the first is classified, and none is kept open: an archive has thousands.
  const std::filesystem::path folder = call.word("outdir");
  std::vector<std::string> inputs{call.word("model")}, maps;
  double pixels = 0;
  // To a model of one band, each band file is a scene.
  const std::vector<Invocation::Opener> images = call.scenes("il", model.input.bands > 1);
  for (const auto& open_image : images) {
    const auto source = open_image();
    adapt_to(model, *source, call.flag("force"));
    if (source->files.empty())
      fail("-il takes files, after which the maps are named; ", source->name, " is none");
    inputs.insert(inputs.end(), source->files.begin(), source->files.end());
    maps.push_back(folder / (source->stem + ".tif"));
    pixels += double(source->bounds.area());
  }
  require_distinct(maps, inputs);
  const Operation operation = operation_for(call, model, pixels);
  std::filesystem::create_directories(folder);
  const auto write = [&](size_t i, const Team& writers, const Progress& progress) {
    const auto source = images[i]();
    call.require_compatible(model, *source, writers);
    write_rasters(operation, *source, {Target(maps[i])}, call.memory(), writers, progress);
  };
  const auto write_alone = [&](size_t i) {
    write(i, Team(), [](double /*fraction*/) {});
    return Message();
  };
  // Ranks take whole images, and each writes its own. They share the last few, so as to end together.
  const size_t ranks = call.team.size;
  const size_t whole = ranks == 1 || operation.all_ranks_together ? 0 : maps.size() / ranks * ranks;
  call.watch(text("Writing ", maps.size(), " maps"), [&](const Progress& progress) {
    double done = 0;
    const auto count = [&](size_t /*image*/, const Message&) { progress(++done / double(maps.size())); };
    TaskPool{whole, 1, write_alone, count}.run(call.team);
    for (size_t i = whole; i < maps.size(); ++i)
      write(i, call.team, [&](double fraction) { progress((double(i) + fraction) / double(maps.size())); });
  });
}

void run(Invocation& call) {
  const bool one =
      call.given("in") || call.given("out") || call.given("confidence") || call.given("probabilities");
  if (one == (call.given("il") || call.given("outdir")) || call.given("il") != call.given("outdir"))
    fail("Give either -in with -out, -confidence or -probabilities, or -il with -outdir");
  if (call.given("hulls") && !call.given("out")) fail("-hulls needs -out, the map that they outline");
  const Model model = model_for(call);
  one ? classify_one(call, model) : classify_list(call, model);
}

}  // namespace

Application classify_pnn() {
  using enum Kind;
  const Parameters own{
      Parameter{kRaster, "in", "Input image", "The image to classify."}.required({"il"}),
      Parameter{kFile, "model", "Model", "A file written by TrainPNN."}.required(),
      Parameter{kRasterOutput, "out", "Class map", "Class codes, with a palette and class names."}
          .required({"il", "confidence", "probabilities"})
          .with_default("uint8"),
      {kRasterOutput, "confidence", "Confidence", "The probability of each pixel's class, from 0 to 1."},
      {kRasterOutput, "probabilities", "Probabilities", "A band for each class, by ascending code."},
      {kFileOutput, "hulls", "Hulls", "The convex hull of each region of -out, as ConvexHulls gives it."},
      {kRasters, "il", "Input images", "In place of -in: images to classify in one run."},
      {kFolderOutput, "outdir", "Output folder", "With -il: a.tif or a.jpg gives a.tif in this folder."},
      {kGroup, "unknown", "Unknown class", "It gets the code above the model's highest."},
      {kNumber, "unknown.confidence", "Least confidence", "Pixels with a lower confidence are unknown."},
      {kFlag, "unknown.novel", "Novel pixels",
       "Pixels less like the training samples than 99% of held-out samples were are unknown."},
      {kInteger, "smooth", "Radius of smoothing",
       text("In pixels, in steps of 4 from 6 to ", kMaxSmoothing * kCellSide,
            "; 0 turns it off. Borders stay where the image has an edge. Default: the model's, usually 10.")},
      Parameter{kInteger, "majority", "Radius of speck removal",
                "Each pixel takes the commonest class within this radius."}
          .with_default("0")};
  const Parameter split =
      Parameter{kChoice, "split", "MPI split", "What the ranks share out under mpirun. The map is the same."}
          .with_choices({{"rows", "Rows, or the images of a long list: the faster"},
                         {"classes", "Classes, for a model trained with -features"}});
  return {.name = "ClassifyPNN",
          .brief = "Maps classes from image texture with a model from TrainPNN.",
          .details =
              "Computes the model's features, gives each pixel its most probable class and smooths the map "
              "along the "
              "image's edges, in one streaming pass. The model holds the whole recipe, so there is no "
              "texture option. "
              "Give -in and -out for one image, or -il and -outdir for many.",
          .limitations =
              "The image must have the bands, the resolution and the scale of values of those the model was "
              "trained on.",
          .see_also = "TrainPNN, ClassificationMapRegularization",
          .category = "Learning",
          .traits = {.gpu_inputs = {"in", "il"}, .shared_by_ranks = true},
          .parameters = joined({own, scene_parameters(), {device_parameter(), split, memory_parameter()}}),
          .example = "-in scene.tif -model model.json -out classes.tif",
          .run = run};
}

}  // namespace nephos
