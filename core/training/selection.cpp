#include "core/training/selection.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/parallel.h"
#include "core/texture/plan.h"
#include "core/training/bandwidths.h"

namespace nephos {
namespace {

constexpr size_t kShortlist = 10;

// What is left of a feature, around the mean of all samples and of each class, once the chosen features have
// explained what they can.
struct Residual {
  std::vector<float> total, within;
};

double dot(const std::vector<float>& a, const std::vector<float>& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

void project_out(std::vector<float>& from, const std::vector<float>& along, double along_squared) {
  const auto share = float(dot(from, along) / (along_squared + 1e-12));
  for (size_t i = 0; i < from.size(); ++i) from[i] -= share * along[i];
}

Residual residual_of(const Dataset& data, int f) {
  const auto centred = [&](int first, int end, std::vector<float>& out) {
    const float* column = data.column(f);
    const double mean = std::accumulate(column + first, column + end, 0.0) / (end - first);
    for (int i = first; i < end; ++i) out.push_back(float((column[i] - mean) / data.deviations[f]));
  };
  Residual residual;
  centred(0, data.size(), residual.total);
  for (int c = 0; c < data.classes(); ++c) centred(data.class_start[c], data.class_start[c + 1], residual.within);
  return residual;
}

// Under 1, by what the feature would add to the time of classifying: enough to decide between equals.
double thrift(const Feature& feature, const Dataset& data, const std::vector<int>& chosen) {
  if (!feature.statistic) return 1;
  const bool shares_pairs = std::ranges::any_of(chosen, [&](int f) {
    const Feature& other = data.features[f];
    return other.band == feature.band && other.radius == feature.radius && other.directions == feature.directions;
  });
  const double size = std::log2(1 + feature.radius.y), histograms = double(histograms_for(needs_of(feature.statistic->formula)).size());
  return 1 - (shares_pairs ? 0 : 0.02) - 0.002 * size - 0.015 * histograms * size;
}

// Stepwise discriminant analysis: each step takes the feature that lowers Wilks' lambda most.
std::vector<int> shortlist(const Dataset& data) {
  std::vector<Residual> residuals(data.features.size());
  parallel_for(residuals.size(), [&](size_t f) { residuals[f] = residual_of(data, int(f)); });
  std::vector<int> chosen;
  std::vector<double> gains(residuals.size());
  Residual last{std::vector<float>(data.size()), std::vector<float>(data.size())};
  while (chosen.size() < kShortlist) {
    const double last_total = dot(last.total, last.total), last_within = dot(last.within, last.within);
    parallel_for(residuals.size(), [&](size_t f) {
      project_out(residuals[f].total, last.total, last_total);
      project_out(residuals[f].within, last.within, last_within);
      const double total = dot(residuals[f].total, residuals[f].total) / data.size();
      const double within = dot(residuals[f].within, residuals[f].within) / data.size();
      // A kernel cannot use the small difference between two nearly equal features, as a linear rule could.
      gains[f] = total < 0.02 ? -1 : std::log((total + 1e-4) / (within + 1e-4)) * thrift(data.features[f], data, chosen);
    });
    const auto best = std::ranges::max_element(gains);
    if (*best < 0 && !chosen.empty()) break;
    chosen.push_back(int(best - gains.begin()));
    last = residuals[chosen.back()];
  }
  return chosen;
}

}  // namespace

Choice choose_features(const Dataset& candidates, std::optional<double> sigma, uint64_t seed) {
  const std::vector<int> rows = first_numbers(candidates.size()), queries = thinned(rows, 600);
  Choice choice{shortlist(candidates), {}};
  const Dataset listed = candidates.subset(rows, choice.columns);
  choice.weights = sigma ? Weights(choice.columns.size(), 1 / *sigma) : tune_weights(listed, seed);

  // Features go, the last chosen first, as long as together they are worth next to nothing.
  const Quality whole = quality(listed, choice.weights, queries);
  if (whole.tested == 0) choice.weights.resize(lesser<size_t>(choice.weights.size(), 6));
  double best = whole.merit;
  for (size_t f = choice.weights.size(), left = f; f-- > 0 && left > 1 && whole.tested > 0;) {
    Weights without = choice.weights;
    without[f] = 0;
    const double merit = quality(listed, without, queries).merit;
    if (merit < best - 0.002) continue;
    choice.weights = without, best = greater(best, merit), --left;
  }
  Choice kept;
  for (size_t f = 0; f < choice.weights.size(); ++f) {
    if (choice.weights[f] > 0) kept.columns.push_back(choice.columns[f]), kept.weights.push_back(choice.weights[f]);
  }
  return kept;
}

}  // namespace nephos
