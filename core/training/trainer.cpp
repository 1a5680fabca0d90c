#include "core/training/trainer.h"

#include <algorithm>
#include <cmath>

#include "core/parallel.h"
#include "core/pnn/network.h"
#include "core/text.h"
#include "core/training/selection.h"

namespace nephos {
namespace {

constexpr int kFolds = 5;
// Choosing and assessing gain little from more samples, and their cost grows with the square.
constexpr size_t kSearchSamples = 1600, kAssessedSamples = 6000;

// As many of each class, but never so few that a class is lost.
std::vector<Sample> balanced_part(const std::vector<Sample>& samples, size_t total) {
  std::map<int, std::vector<int>> by_class;
  for (int i = 0; i < int(samples.size()); ++i) by_class[samples[i].code].push_back(i);
  std::vector<Sample> part;
  for (const auto& [code, members] : by_class) {
    for (const int i : thinned(members, greater<size_t>(total / by_class.size(), 10)))
      part.push_back(samples[i]);
  }
  return part;
}

class Trainer {
 public:
  Trainer(const TrainingOptions& options, const FeatureReader& read) : options_(options), read_(read) {}

  Dataset dataset(const std::vector<Sample>& samples, const std::vector<Feature>& features, int levels,
                  PointTexture::Mode mode) const {
    Dataset data(samples, features, read_(samples, recipe(features, levels), mode));
    if (data.size() == 0)
      fail("No labelled pixel has all the features: is an offset larger than its window?");
    return data;
  }

  Recipe recipe(const std::vector<Feature>& features, int levels) const {
    Recipe made{features, levels, {}};
    for (const int band : made.textured_bands()) made.ranges[band] = options_.ranges.at(band);
    return made;
  }

  Dataset candidates(const std::vector<Sample>& samples, int largest_radius, int levels) const {
    const std::vector<int>& bands = options_.bounds.bands;
    const auto pixels = [&] {
      return dataset(samples, parse_features({"pixel"}, {bands, {}, {}}), levels, PointTexture::Mode::kExact);
    };
    const auto all = candidate_features(options_.bounds, bands,
                                        bands.size() > 1 ? distinct_bands(pixels()) : bands, largest_radius);
    const std::vector<float> table = read_(samples, recipe(all, levels), PointTexture::Mode::kSketch);
    // A feature that is often no-data would leave holes in the map.
    std::vector<Feature> usable;
    std::vector<size_t> columns;
    for (size_t f = 0; f < all.size(); ++f) {
      size_t missing = 0;
      for (size_t at = f; at < table.size(); at += all.size()) missing += std::isnan(table[at]);
      if (missing <= samples.size() / 500) usable.push_back(all[f]), columns.push_back(f);
    }
    std::vector<float> kept;
    for (size_t row = 0; row < samples.size(); ++row) {
      for (const size_t f : columns) kept.push_back(table[row * all.size() + f]);
    }
    return {samples, usable, kept};
  }

  Metric tune(const Dataset& data) const {
    const std::vector<int> rows = thinned(first_numbers(data.size()), kSearchSamples);
    return tune_metric(data.subset(rows, first_numbers(data.features.size())), options_.sigma, options_.seed);
  }

  Choice choose(const Dataset& data) const {
    if (options_.features.empty()) return choose_features(data, options_.sigma, options_.seed);
    return {first_numbers(data.features.size()), tune(data)};
  }

  // Each fold's samples are classified with features and bandwidths that were chosen without them.
  Assessment cross_validate(const Dataset& data, const std::vector<int>& codes) const {
    const std::vector<int> fold_of = assign_folds(data, kFolds, options_.seed),
                           rows = first_numbers(data.size());
    Assessment assessment(int(codes.size()));
    for (int fold = 0; fold < kFolds; ++fold) {
      std::vector<int> held, rest;
      for (const int i : rows) (fold_of[i] == fold ? held : rest).push_back(i);
      if (held.empty() || rest.empty()) continue;
      Dataset others = data.subset(rest, first_numbers(data.features.size()));
      group_by_scene(others.samples);
      const Choice choice = choose(others);
      const Dataset chosen = data.subset(rows, choice.columns).projected(choice.metric.projection);
      held = thinned(held, kAssessedSamples / kFolds);
      const auto answers = HeldOut(chosen, choice.metric.weights, priors(chosen)).answers(held);
      for (size_t i = 0; i < held.size(); ++i) {
        if (answers[i].testable) add(assessment, codes, chosen, held[i], answers[i].posteriors);
      }
    }
    return assessment;
  }

  // Other numbers of levels must be clearly better to be taken.
  int choose_levels(const Dataset& chosen, int usual) const {
    const auto quality_of = [&](const Dataset& data) { return tune(data).quality(data, data.size()); };
    int best = usual;
    Quality best_quality = quality_of(chosen);
    for (const int levels : {usual / 2, usual * 2}) {
      const Quality found =
          quality_of(dataset(chosen.samples, chosen.features, levels, PointTexture::Mode::kSketch));
      if (found.clearly_beats(best_quality, 0.02)) best = levels, best_quality = found;
    }
    return best;
  }

  Model model(const Dataset& data, const Metric& metric, int levels) const {
    const Weights& weights = metric.weights;
    Model made;
    made.recipe = recipe(data.features, levels);
    Pnn& pnn = made.pnn();
    pnn.features = made.dimensions();
    pnn.projection = metric.projection;
    const std::vector<double> prior = priors(data);
    for (int c = 0; c < data.classes(); ++c) {
      made.classes.push_back({data.codes[c], text(data.codes[c]), {}});
      pnn.classes.push_back({prior[c], {}});
      for (int i = data.class_start[c]; i < data.class_start[c + 1]; ++i) {
        for (int f = 0; f < pnn.features; ++f) pnn.classes.back().patterns.push_back(data.column(f)[i]);
      }
    }
    pnn.standardise();
    const double heaviest = std::ranges::max(weights);
    pnn.sigma = options_.sigma.value_or(1 / heaviest);
    for (int f = 0; f < pnn.coordinates(); ++f) pnn.scale[f] *= heaviest / weights[f];

    std::vector<double> densities;
    const Dataset projected = data.projected(metric.projection);
    for (const auto& answer :
         HeldOut(projected, weights, prior).answers(thinned(first_numbers(data.size()), 1000))) {
      // A sample with no pattern of its own class left is far from all, and says nothing of what is familiar.
      if (answer.testable) densities.push_back(answer.log_density);
    }
    std::ranges::sort(densities);
    // With nothing held out: the density of one pattern, three standard deviations away.
    pnn.familiar_density = densities.empty() ? -4.5 * heaviest * heaviest - std::log(data.size())
                                             : densities[densities.size() / 100];
    return made;
  }

 private:
  std::vector<double> priors(const Dataset& data) const {
    std::vector<double> by_class;
    for (const int code : data.codes)
      by_class.push_back(options_.priors.empty() ? 1 : options_.priors.at(code));
    return by_class;
  }

  // `data` may know classes that the model, whose codes these are, has lost, and the other way round.
  static void add(Assessment& assessment, const std::vector<int>& codes, const Dataset& data, int row,
                  const std::vector<double>& posteriors) {
    std::vector<double> aligned;
    for (const int code : codes) {
      const auto found = std::ranges::find(data.codes, code);
      aligned.push_back(found == data.codes.end() ? 0 : posteriors[found - data.codes.begin()]);
    }
    const auto truth = std::ranges::find(codes, data.samples[row].code);
    if (truth != codes.end()) assessment.add(int(truth - codes.begin()), aligned);
  }

  const TrainingOptions& options_;
  const FeatureReader& read_;
};

}  // namespace

Training train(std::vector<Sample> samples, const TrainingOptions& options, const FeatureReader& read,
               const std::function<void(double)>& progress) {
  const Trainer trainer(options, read);
  Training result;
  result.held = group_by_scene(samples) ? Training::Held::kScenes : Training::Held::kAreas;
  result.selected = options.features.empty();
  int levels = options.levels.value_or(Recipe().levels);
  std::vector<Feature> features = options.features;
  std::optional<Dataset> candidates;
  if (result.selected) {
    candidates =
        trainer.candidates(balanced_part(samples, kSearchSamples), supported_radius(samples), levels);
    progress(0.3);
    const Dataset chosen =
        candidates->subset(first_numbers(candidates->size()), trainer.choose(*candidates).columns);
    features = chosen.features;
    if (!options.levels && chosen.reach != Radius{}) levels = trainer.choose_levels(chosen, levels);
  }
  progress(0.5);

  const Dataset data = trainer.dataset(samples, features, levels, PointTexture::Mode::kExact);
  const Metric metric = trainer.tune(data);
  progress(0.7);
  result.curve = bandwidth_curve(data, metric);
  const double factor = options.sigma ? 1 : best_factor(result.curve);
  for (BandwidthPoint& point : result.curve) point.factor /= factor;
  result.model = trainer.model(data, metric.widened(factor), levels);
  result.patterns = data.samples;
  progress(0.8);
  if (options.cross_validate)
    result.assessment = trainer.cross_validate(candidates ? *candidates : data, data.codes);
  return result;
}

Assessment assess(const Model& model, const std::vector<Sample>& samples, const FeatureReader& read) {
  const Network network(model);
  const size_t dimensions = model.dimensions();
  const std::vector<float> table = read(samples, model.recipe, PointTexture::Mode::kExact);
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
