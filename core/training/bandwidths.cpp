#include "core/training/bandwidths.h"

#include <algorithm>
#include <cmath>

#include "core/random.h"

namespace nephos {
namespace {

// Past this a weight only sharpens what is already separated, and makes the network brittle on other scenes.
constexpr double kLargestWeight = 12;

// Stochastic gradient ascent on the logarithms, with Adam's scaling: neighbourhood component analysis
// (Goldberger and others, 2004) with a diagonal metric.
Weights ascend(const Dataset& data, Weights weights, uint64_t seed) {
  constexpr int kSteps = 24, kBatch = 192;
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
      const double direction = mean[f] / (1 - std::pow(0.7, step)) / std::sqrt(power[f] / (1 - std::pow(0.9, step)) + 1e-6);
      weights[f] = lesser(weights[f] * std::exp(0.2 * (1 - 0.8 * step / kSteps) * direction), kLargestWeight);
    }
  }
  return weights;
}

std::vector<BandwidthPoint> curve(const Dataset& data, const Weights& weights, int points, double ratio, size_t queries) {
  std::vector<BandwidthPoint> all;
  for (int i = 0; i < points; ++i) {
    const double factor = std::pow(ratio, i - (points - 1) / 2.0);
    all.push_back({factor, quality(data, widened(weights, factor), thinned(first_numbers(data.size()), queries))});
    if (all.back().quality.tested == 0) return {};
  }
  return all;
}

}  // namespace

Weights widened(Weights weights, double factor) {
  for (double& weight : weights) weight /= factor;
  return weights;
}

std::vector<BandwidthPoint> bandwidth_curve(const Dataset& data, const Weights& weights) {
  return curve(data, weights, 13, std::cbrt(2.0), 1000);
}

double best_factor(const std::vector<BandwidthPoint>& curve) {
  // Of equally good bandwidths the widest, which is the safest on other scenes.
  const auto worth = [](const BandwidthPoint& point) { return point.quality.merit + 0.004 * std::log(point.factor); };
  return curve.empty() ? 1 : std::ranges::max(curve, {}, worth).factor;
}

Weights tune_weights(const Dataset& data, uint64_t seed) {
  const auto dimensions = double(data.features.size());
  Weights equal(data.features.size(), std::pow(double(data.size()) / data.classes(), 1 / (dimensions + 4)));
  const auto coarse = curve(data, equal, 7, 1.7, 300);
  if (coarse.empty()) return equal;
  equal = widened(equal, best_factor(coarse));
  const Weights each = ascend(data, equal, scramble(seed));
  const std::vector<int> queries = thinned(first_numbers(data.size()), 600);
  return quality(data, each, queries).merit > quality(data, equal, queries).merit + 0.005 ? each : equal;
}

}  // namespace nephos
