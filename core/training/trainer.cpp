#include "core/training/trainer.h"

#include <algorithm>
#include <cmath>

#include "core/parallel.h"
#include "core/pnn/network.h"
#include "core/text.h"

namespace nephos {
namespace {

// Tuning and assessing gain little from more samples, and their cost grows with the square.
constexpr size_t kTuningSamples = 1600, kAssessedSamples = 6000;

std::vector<double> priors_of(const Dataset& data, const TrainingOptions& options) {
  std::vector<double> by_class;
  for (const int code : data.codes) by_class.push_back(options.priors.empty() ? 1 : options.priors.at(code));
  return by_class;
}

Metric tune(const Dataset& data, const TrainingOptions& options) {
  return tune_metric(data.subset(thinned(first_numbers(data.size()), kTuningSamples)), options.sigma,
                     options.seed);
}

// Each fold's samples are classified with bandwidths that were chosen without them.
Assessment cross_validated(const Dataset& data, const TrainingOptions& options) {
  const std::vector<int> fold_of = assign_folds(data.samples, options.seed);
  Assessment assessment(data.classes());
  for (int fold = 0; fold < kFolds; ++fold) {
    std::vector<int> held, rest;
    for (int i = 0; i < data.size(); ++i) (fold_of[i] == fold ? held : rest).push_back(i);
    if (held.empty() || rest.empty()) continue;
    Dataset others = data.subset(rest);
    group_by_scene(others.samples);
    const Metric metric = tune(others, options);
    const Dataset projected = data.projected(metric.projection);
    held = thinned(held, kAssessedSamples / kFolds);
    const auto answers = HeldOut(projected, metric.weights, priors_of(data, options)).answers(held);
    for (size_t i = 0; i < held.size(); ++i) {
      if (answers[i].testable) assessment.add(data.class_of[held[i]], answers[i].posteriors);
    }
  }
  return assessment;
}

// What 99% of held-out samples reach.
double familiar_density(const Dataset& data, const Metric& metric, const std::vector<double>& priors) {
  std::vector<double> densities;
  const Dataset projected = data.projected(metric.projection);
  for (const auto& answer :
       HeldOut(projected, metric.weights, priors).answers(thinned(first_numbers(data.size()), 1000))) {
    // A sample with no pattern of its own class left is far from all, and says nothing of what is familiar.
    if (answer.testable) densities.push_back(answer.log_density);
  }
  std::ranges::sort(densities);
  // With nothing held out: the density of one pattern, three standard deviations away.
  const double heaviest = std::ranges::max(metric.weights);
  return densities.empty() ? -4.5 * heaviest * heaviest - std::log(data.size())
                           : densities[densities.size() / 100];
}

Pnn network_of(const Dataset& data, const Metric& metric, const TrainingOptions& options) {
  Pnn pnn;
  pnn.features = int(data.features.size());
  pnn.projection = metric.projection;
  const std::vector<double> priors = priors_of(data, options);
  for (int c = 0; c < data.classes(); ++c) {
    pnn.classes.push_back({priors[c], {}});
    for (int i = data.class_start[c]; i < data.class_start[c + 1]; ++i) {
      for (int f = 0; f < pnn.features; ++f) pnn.classes.back().patterns.push_back(data.column(f)[i]);
    }
  }
  pnn.standardise();
  const double heaviest = std::ranges::max(metric.weights);
  pnn.sigma = options.sigma.value_or(1 / heaviest);
  for (int f = 0; f < pnn.coordinates(); ++f) pnn.scale[f] *= heaviest / metric.weights[f];
  pnn.familiar_density = familiar_density(data, metric, priors);
  return pnn;
}

}  // namespace

Training train_network(std::vector<Sample> samples, const Recipe& recipe, const TrainingOptions& options,
                       bool cross_validate, const FeatureReader& read,
                       const std::function<void(double)>& progress) {
  Training result;
  result.held = group_by_scene(samples) ? Training::Held::kScenes : Training::Held::kAreas;
  const Dataset data(samples, recipe.features, read(samples, recipe));
  if (data.size() == 0) fail("No labelled pixel has all the features: is an offset larger than its window?");
  progress(0.5);
  const Metric metric = tune(data, options);
  progress(0.7);
  result.curve = bandwidth_curve(data, metric);
  const double factor = options.sigma ? 1 : best_factor(result.curve);
  for (BandwidthPoint& point : result.curve) point.factor /= factor;
  result.model.recipe = recipe;
  for (const int code : data.codes) result.model.classes.push_back({code, text(code), {}});
  result.model.predictor = network_of(data, metric.widened(factor), options);
  result.samples = data.samples;
  result.apart = {2 * data.reach.x, 2 * data.reach.y};
  progress(0.8);
  if (cross_validate) result.assessment = cross_validated(data, options);
  return result;
}

Assessment assess_network(const Model& model, const std::vector<Sample>& samples, const FeatureReader& read) {
  const Network network(model);
  const size_t dimensions = model.dimensions();
  const std::vector<float> table = read(samples, model.recipe);
  std::vector<std::vector<double>> posteriors(samples.size());
  parallel_for(samples.size(), [&](size_t i) {
    const auto features = std::span(table).subspan(i * dimensions, dimensions);
    if (std::ranges::any_of(features, [](float value) { return std::isnan(value); })) return;
    posteriors[i].resize(network.classes);
    network.posteriors(model.pnn().projection.apply(features, model.dimensions()), posteriors[i]);
  });
  Assessment assessment(network.classes);
  for (size_t i = 0; i < samples.size(); ++i) {
    const auto truth = std::ranges::find(network.codes, samples[i].code);
    if (truth != network.codes.end() && !posteriors[i].empty())
      assessment.add(int(truth - network.codes.begin()), posteriors[i]);
  }
  return assessment;
}

}  // namespace nephos
