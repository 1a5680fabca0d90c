#include "pipeline/training/clustering_job.h"

#include "core/text.h"
#include "core/training/clustering/clustering.h"
#include "geo/labels/legends.h"
#include "geo/names.h"
#include "pipeline/training/pictures.h"
#include "pipeline/training/training_data.h"
#include "pipeline/training/training_files.h"

namespace nephos {
namespace {

// What each cluster is mapped as. Those of one name have the code and the colour of the first.
std::vector<MapClass> classes_for(size_t count, Legend legend) {
  std::vector<MapClass> classes;
  for (int code = 1; code <= int(count); ++code) classes.push_back({code, text("Cluster ", code), {}});
  for (const LegendEntry& entry : legend) {
    const auto is_meant = [&](const MapClass& each) {
      return entry.key == text(each.code) || comparable_name(entry.key) == comparable_name(each.name);
    };
    if (std::ranges::none_of(classes, is_meant))
      fail("The legend has a class '", entry.key, "', but the clusters are numbered from 1 to ", count,
           ": give the images and options of the run that it was written for");
  }
  respell_keys(legend, classes);
  apply_legend(legend, classes);
  for (MapClass& each : classes)
    each = *std::ranges::find(classes, comparable_name(each.name),
                              [](const MapClass& other) { return comparable_name(other.name); });
  return classes;
}

}  // namespace

std::string run_clustering(const TrainingJob& job, std::optional<int> count, const Log& given_log,
                           const Progress& progress) {
  ClusterReport report;
  const Log log{given_log.info,
                [&](const std::string& line) { given_log.warning(report.warnings.emplace_back(line)); }};
  TrainingData data(job, log);
  const Legend legend = job.legend.empty() ? Legend() : read_legend(job.legend);
  const TrainingFiles files(job, data);
  const std::vector<int> bands = data.survey_all().bands.numbers;
  progress(0.4);

  const Scenes& scenes = data.scenes;
  Clustering::Options options{count, {}, uint64_t(job.seed)};
  if (!job.texture.radii.empty()) options.radius = job.texture.radii.front().x;
  const Clustering clustering(bands, data.survey.value().ground, scenes.bounds(), options,
                              scenes.sums_reader());
  progress(0.8);
  if (int(clustering.clusters.size()) < count)
    log.warning(text("The images hold only ", clustering.clusters.size(), " different kinds of pixel"));

  std::vector<int> codes;
  for (const MapClass& each : classes_for(clustering.clusters.size(), legend)) {
    const Clustering::Cluster& cluster = clustering.clusters[codes.size()];
    report.clusters.push_back({each, cluster.share, {}});
    for (const ImagePixel at : cluster.typical) {
      const Point place = scenes.ground_of(at);
      report.clusters.back().typical.push_back({at, place.x, place.y, {}});
    }
    codes.push_back(each.code);
    if (each.code == int(codes.size())) report.classes.push_back(each);
  }
  if (report.classes.size() < 2) fail("The legend gives every cluster the same name");
  Model model = clustering.model(codes);
  model.classes = report.classes;
  data.describe_input(model);
  model.validate();

  report.images = scenes.names();
  if (!job.report_path.empty()) add_pictures(report, model, clustering.width(), scenes, data.ranges());
  files.commit(model, report);
  return text(codes.size(), " clusters",
              report.classes.size() < codes.size() ? text(" in ", report.classes.size(), " classes") : "",
              " are in ", job.model_path);
}

}  // namespace nephos
