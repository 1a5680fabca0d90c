#include "core/training/metric.h"

#include <algorithm>
#include <cmath>

#include "core/random.h"
#include "core/training/discriminants.h"

namespace nephos {
namespace {

// Past this a weight only sharpens what is already separated, and makes the network brittle on other scenes.
constexpr double kLargestWeight = 12;

// Stochastic gradient ascent on the logarithms, with Adam's scaling: neighbourhood component analysis
// (Goldberger and others, 2004) with a diagonal metric.
Weights ascend(const Dataset& data, Weights weights, uint64_t seed) {
  constexpr int kSteps = 16, kBatch = 128;
  std::vector<double> mean(weights.size()), power(weights.size());
  for (int step = 1; step <= kSteps; ++step) {
    std::vector<int> batch(kBatch);
    for (int& query : batch) query = int(scramble(++seed) % uint64_t(data.size()));
    std::vector<double> gradient(weights.size());
    for (const HeldOut::Answer& answer : HeldOut(data, weights).answers(batch, true)) {
      for (size_t f = 0; f < answer.gradient.size(); ++f) gradient[f] += answer.gradient[f] / kBatch;
    }
    for (size_t f = 0; f < weights.size(); ++f) {
      mean[f] += 0.3 * (gradient[f] - mean[f]);
      power[f] += 0.1 * (gradient[f] * gradient[f] - power[f]);
      const double direction =
          mean[f] / (1 - std::pow(0.7, step)) / std::sqrt(power[f] / (1 - std::pow(0.9, step)) + 1e-6);
      weights[f] =
          lesser(weights[f] * std::exp(0.25 * (1 - 0.8 * step / kSteps) * direction), kLargestWeight);
    }
  }
  return weights;
}

std::vector<BandwidthPoint> curve(const Dataset& data, const Metric& metric, int points, double ratio,
                                  size_t queries) {
  std::vector<BandwidthPoint> all;
  for (int i = 0; i < points; ++i) {
    const double factor = std::pow(ratio, i - (points - 1) / 2.0);
    all.push_back({factor, metric.widened(factor).quality(data, queries)});
    if (all.back().quality.tested == 0) return {};
  }
  return all;
}

Metric at_best_width(const Dataset& data, const Metric& metric) {
  return metric.widened(best_factor(curve(data, metric, 5, 2, 200)));
}

// The first axes, as many as there can be differences between the classes and one more for their shapes. They
// start with the bandwidth of a class's own spread.
Metric along_discriminants(const Dataset& data, uint64_t seed) {
  Metric metric{discriminants(data), {}};
  metric.projection.axes.resize(lesser<size_t>(data.classes(), data.features.size()) *
                                (data.features.size() + 1));
  const Dataset projected = data.projected(metric.projection);
  metric.weights = projected.deviations;
  metric.weights = ascend(projected, at_best_width(data, metric).weights, seed);
  return metric;
}

}  // namespace

Metric Metric::widened(double factor) const {
  Metric wider = *this;
  for (double& weight : wider.weights) weight /= factor;
  return wider;
}

Quality Metric::quality(const Dataset& data, size_t queries) const {
  return nephos::quality(data.projected(projection), weights, thinned(first_numbers(data.size()), queries));
}

std::vector<BandwidthPoint> bandwidth_curve(const Dataset& data, const Metric& metric) {
  return curve(data, metric, 13, std::cbrt(2.0), 1000);
}

double best_factor(const std::vector<BandwidthPoint>& curve) {
  // Of equally good bandwidths the widest, which is the safest on other scenes.
  const auto worth = [](const BandwidthPoint& point) {
    return point.quality.merit + 0.004 * std::log(point.factor);
  };
  return curve.empty() ? 1 : std::ranges::max(curve, {}, worth).factor;
}

Metric tune_metric(const Dataset& data, std::optional<double> sigma, uint64_t seed) {
  constexpr size_t kQueries = 500;
  const size_t dimensions = data.features.size();
  if (sigma) return {{}, Weights(dimensions, 1 / *sigma)};
  const Metric scott{
      {}, Weights(dimensions, std::pow(double(data.size()) / data.classes(), 1.0 / double(dimensions + 4)))};
  Metric best = at_best_width(data, scott);
  Quality best_quality = best.quality(data, kQueries);
  if (best_quality.tested == 0 || dimensions == 1) return best;
  seed = scramble(seed);
  for (const Metric& other :
       {Metric{{}, ascend(data, best.weights, seed)}, along_discriminants(data, seed)}) {
    const Quality found = other.quality(data, kQueries);
    if (found.clearly_beats(best_quality, 0.005)) best = other, best_quality = found;
  }
  return best;
}

}  // namespace nephos
