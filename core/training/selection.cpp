#include "core/training/selection.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "core/parallel.h"
#include "core/texture/plan.h"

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
  for (int c = 0; c < data.classes(); ++c)
    centred(data.class_start[c], data.class_start[c + 1], residual.within);
  return residual;
}

// Slightly below 1 for a slow feature, so that a cheap one wins a tie.
double cost_factor(const Feature& feature, const Dataset& data, const std::vector<int>& chosen) {
  if (feature.basis() == Basis::kPixel) return 1;
  const bool shares_pairs = std::ranges::any_of(chosen, [&](int f) {
    const Feature& other = data.features[f];
    return other.band == feature.band && other.radius == feature.radius &&
           other.directions == feature.directions;
  });
  const double size = std::log2(1 + feature.radius.y),
               histograms = double(histograms_for(needs_of(feature.statistic->formula)).size());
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
      // What is left of a feature nearly equal to the chosen ones is noise.
      gains[f] = total < 0.004 ? -1
                               : std::log((total + 0.002) / (within + 0.002)) *
                                     cost_factor(data.features[f], data, chosen);
    });
    const auto best = std::ranges::max_element(gains);
    if (*best < 0 && !chosen.empty()) break;
    chosen.push_back(int(best - gains.begin()));
    last = residuals[chosen.back()];
  }
  return chosen;
}

struct Trial {
  Choice choice;
  Quality quality;
};

// The first of `trials` that none clearly beats.
const Trial& first_as_good(const std::vector<Trial>& trials, double margin) {
  return *std::ranges::find_if(trials, [&](const Trial& trial) {
    return std::ranges::none_of(
        trials, [&](const Trial& other) { return other.quality.clearly_beats(trial.quality, margin); });
  });
}

Trial best_within(const Dataset& candidates, int radius, std::optional<double> sigma, uint64_t seed) {
  const std::vector<int> rows = first_numbers(candidates.size());
  std::vector<int> allowed = first_numbers(candidates.features.size());
  std::erase_if(allowed, [&](int f) {
    return greater(candidates.features[f].radius.x, candidates.features[f].radius.y) > radius;
  });
  std::vector<int> listed = shortlist(candidates.subset(rows, allowed));
  for (int& f : listed) f = allowed[f];

  std::vector<Trial> trials;
  for (const size_t length : {size_t{3}, size_t{6}, kShortlist}) {
    const std::vector<int> columns(listed.begin(), listed.begin() + ptrdiff_t(lesser(length, listed.size())));
    const Dataset data = candidates.subset(rows, columns);
    const Metric metric = tune_metric(data, sigma, seed);
    trials.push_back({{columns, metric}, metric.quality(data, 800)});
    if (length >= listed.size()) break;
  }
  return trials.front().quality.tested > 0 ? first_as_good(trials, 0.01) : trials[trials.size() / 2];
}

}  // namespace

Choice choose_features(const Dataset& candidates, std::optional<double> sigma, uint64_t seed) {
  std::set<int, std::greater<>> radii;
  for (const Feature& feature : candidates.features)
    radii.insert(greater(feature.radius.x, feature.radius.y));
  // Labels lie away from the borders between classes, so they hardly show what a wide window costs there.
  constexpr double kWorthOfWidth = 0.02;
  std::vector<Trial> trials;  // from the smallest windows
  for (const int radius : radii) {
    const Trial smaller = best_within(candidates, radius, sigma, seed);
    // Where nothing can be tested, a middling window.
    if (smaller.quality.tested == 0 && radius <= 5) return smaller.choice;
    if (smaller.quality.tested == 0) continue;
    trials.insert(trials.begin(), smaller);
    if (&first_as_good(trials, kWorthOfWidth) != &trials.front()) break;
  }
  return trials.empty() ? best_within(candidates, *radii.rbegin(), sigma, seed).choice
                        : first_as_good(trials, kWorthOfWidth).choice;
}

}  // namespace nephos
