#include "core/pnn/network.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace nephos {

Network::Network(const Model& model, const Rejection& rejection)
    : dimensions(model.pnn().coordinates()),
      classes(int(model.classes.size())),
      patterns(model.pnn().pattern_count()),
      class_start{0},
      nodata_code(model.nodata_code()),
      rejection(rejection),
      centre(model.pnn().centre),
      shape{dimensions, 0, std::log2(float(patterns))},
      scale_(model.pnn().scale),
      scores_(size_t(dimensions) * patterns),
      sigma_(model.pnn().sigma),
      familiar_density_(rejection.novel ? model.pnn().familiar_density : -INFINITY) {
  const Pnn& pnn = model.pnn();
  double priors = 0;
  for (const Pnn::Class& each : pnn.classes) priors += each.prior;
  for (const double scale : scale_) gain.push_back(std::sqrt(std::numbers::log2e / 2) / (sigma_ * scale));
  for (int c = 0; c < classes; ++c) {
    const int count = pnn.pattern_count(c);
    const std::vector<float> projected = pnn.projection.apply(pnn.classes[c].patterns, pnn.features);
    for (size_t at = 0; at < projected.size(); ++at) {
      const size_t d = at % dimensions, pattern = class_start.back() + at / dimensions;
      points.push_back(kernel_units(projected[at], centre[d], gain[d]));
      scores_[d * patterns + pattern] = (projected[at] - centre[d]) / scale_[d];
    }
    class_start.push_back(class_start.back() + count);
    codes.push_back(model.classes[c].code);
    weight_.push_back(pnn.classes[c].prior / priors / count);
    shape.largest_class = greater(shape.largest_class, count);
  }
  const double heaviest = std::ranges::max(weight_);
  for (const double weight : weight_) bias.push_back(float(std::log2(heaviest / weight)));
  log2_heaviest_ = std::log2(heaviest);
  if (!std::ranges::all_of(points, [](float value) { return std::abs(value) < 1e12F; })) max_coordinate = 0;
}

Network::Outcome Network::posteriors(std::span<const float> features, std::span<double> out) const {
  std::vector<double> distances(patterns);
  for (int d = 0; d < dimensions; ++d) {
    const double query = (features[d] - centre[d]) / scale_[d];
    const double* scores = &scores_[size_t(d) * patterns];
    for (int p = 0; p < patterns; ++p) distances[p] += (query - scores[p]) * (query - scores[p]);
  }

  // Relative to the nearest pattern, nothing underflows however far the query is. Kernels under e^−90 of it
  // are beyond double precision even for the most unequal weights.
  const double nearest = std::ranges::min(distances), width = 2 * sigma_ * sigma_;
  double total = 0;
  for (int c = 0; c < classes; ++c) {
    double sum = 0;
    for (int p = class_start[c]; p < class_start[c + 1]; ++p) {
      if (distances[p] - nearest < 90 * width) sum += std::exp((nearest - distances[p]) / width);
    }
    out[c] = sum * weight_[c];
    total += out[c];
  }
  for (double& density : out) density /= total;

  // Equal densities summed in different orders differ in their last bits, and are still a tie.
  const double winning = std::ranges::max(out) * (1 - 1e-12);
  return {int(std::ranges::find_if(out, [winning](double p) { return p >= winning; }) - out.begin()),
          std::log(total) - nearest / width};
}

void Network::classify_exactly(std::span<const float> features, const NetworkOutput& out, size_t pixel,
                               size_t plane) const {
  const bool valid = std::ranges::none_of(features, [](float value) { return std::isnan(value); });
  std::vector<double> shares(valid ? classes : 0);
  const auto [winner, log_density] = valid ? posteriors(features, shares) : Outcome{};
  const bool unknown =
      valid && (shares[winner] < rejection.min_confidence || log_density < familiar_density_);
  out.labels[pixel] = !valid ? nodata_code : unknown ? rejection.code : codes[winner];
  if (out.confidence) out.confidence[pixel] = valid ? float(shares[winner]) : NAN;
  if (out.tallies && valid) {
    double rival = 0;
    for (int c = 0; c < classes; ++c) rival = greater(rival, c == winner ? 0 : shares[c]);
    const auto unit = float(lesser(-score_of(log_density), 1e38));
    out.tallies[pixel] = {float(shares[winner]), 1, float(rival), 0, unit, 0};
  }
  if (!out.probabilities) return;
  for (int c = 0; c < classes; ++c) out.probabilities[c * plane + pixel] = valid ? float(shares[c]) : NAN;
}

}  // namespace nephos
