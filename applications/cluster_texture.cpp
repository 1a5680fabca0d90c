#include "applications/invocation.h"
#include "applications/shared_parameters.h"
#include "core/text.h"
#include "core/training/clustering/clustering.h"
#include "pipeline/training/clustering_job.h"

namespace nephos {
namespace {

void run(Invocation& call) {
  TrainingJob job;
  job.training.images = call.scenes("il");
  job.seed = call.integer("seed", INT32_MIN, INT32_MAX).value();
  job.legend = call.word("legend");
  job.model_path = call.word("out"), job.report_path = call.word("report"),
  job.figures_path = call.word("figures");
  job.memory = call.memory(), job.force = call.flag("force"), job.cache = call.training_cache();
  for (const std::string& band : call.words("bands")) job.texture.bands.push_back(parse_band(band));
  if (const auto radius = call.integer("radius", 0, kMaxRadius)) job.texture.radii = {{*radius, *radius}};
  const std::optional<int> count = call.integer("classes", 2, kMaxClusters);
  call.team.on_leader([&] {
    std::string summary;
    call.watch("Clustering",
               [&](const Progress& progress) { summary = run_clustering(job, count, call.log, progress); });
    call.log.info(summary);
  });
}

}  // namespace

Application cluster_texture() {
  using enum Kind;
  const Parameters own{
      Parameter{kRasters, "il", "Input images",
                "With the same bands and resolution. The band files of one scene are one image."}
          .required(),
      {kInteger, "classes", "Number of clusters",
       text("From 2 to ", kMaxClusters, ". Default: as many as the images bear out, up to 16.")},
      Parameter{kFileOutput, "out", "Model", "A JSON file, for ClassifyPNN."}.required().with_extension(
          ".json"),
      {kFileOutput, "report", "Report", "An HTML page with typical patches of each cluster, and the map."},
      {kFileOutput, "figures", "Figures", "Each cluster's share and typical places, as JSON."},
      {kInteger, "radius", "Radius of the patterns",
       "In pixels. 0 clusters colour alone, and from 80 up only wide patterns count, such as fields of "
       "cloud. "
       "Default: from the pixel to windows of 40 pixels."},
      {kWords, "bands", "Bands", "Default: all."},
      {kFile, "legend", "Legend",
       "A table with the columns class, which is a cluster's number, name and colour. Clusters of one name "
       "become one class."},
      Parameter{kInteger, "seed", "Seed", "The same seed gives the same model."}.with_default("0")};
  return {
      .name = "ClusterTexture",
      .brief = "Finds kinds of texture and colour without labels, and writes a model that maps them.",
      .details =
          "The model is an ordinary one: ClassifyPNN maps any scene like these with it, and a cluster means "
          "the same in each. Clusters are numbered from dark to bright. To name and merge them, look at the "
          "report and run again with a legend.",
      .limitations =
          "It clusters a random sample of 4,096 pixels, so a kind that covers under a thousandth of the "
          "images gets no cluster.",
      .see_also = "ClassifyPNN, TrainPNN",
      .category = "Learning",
      .traits = {},
      .parameters = joined({own, scene_parameters(), {memory_parameter()}}),
      .example = "-il a.tif b.tif -classes 12 -out model.json -report report.html",
      .run = run};
}

}  // namespace nephos
