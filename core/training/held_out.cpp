// Sums are kept in sixteen lanes whatever the vector width, and nothing is fused, so that one seed gives one
// model on every processor.
#include "core/training/held_out.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/parallel.h"
#include "core/pnn/bounds.h"
#include "core/training/assessment.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/training/held_out.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace nephos::HWY_NAMESPACE {

constexpr int kLanes = Dataset::kPadding;
constexpr float kExcluded = 1e30F;
constexpr double kFloor = 0.02;  // of merit()

// e^−x for x ≥ 0, within 0.2% up to 20, which is ample for choosing bandwidths; 0 from 60.
HWY_INLINE float decay(float x) {
  const float exponent = lesser(x, 60.F) * -1.442695F, rounded = exponent + (0x1.8p23F + 127);
  const float f = exponent - (rounded - (0x1.8p23F + 127));
  const float value = (1.00044315F + f * (0.703448067F + f * 0.238428934F)) *
                      bounds::same_bits<float>(bounds::same_bits<uint32_t>(rounded) << 23);
  return x < 60 ? value : 0;
}

template <class Term>
HWY_INLINE double sum_over(int first, int end, Term term) {
  std::array<float, kLanes> lanes{};
  for (ptrdiff_t start = first; start < end; start += kLanes) {
    const int count = end - int(start);
#pragma omp simd
    for (int i = 0; i < kLanes; ++i) {
      const float value = term(start + i);
      lanes[i] += i < count ? value : 0;
    }
  }
  return std::accumulate(lanes.begin(), lanes.end(), 0.0);
}

// Half the squared distances from sample `query`, or kExcluded. Returns the least.
float measure(const HeldOut::Layout& from, int query, float* HWY_RESTRICT distances) {
  const ptrdiff_t count = from.data.size(), pitch = count + kLanes;
  const int32_t *image = from.image.data(), *x = from.x.data(), *y = from.y.data(),
                *group = from.group.data();
  const int32_t own_image = image[query], own_x = x[query], own_y = y[query], own_group = group[query];
  const Radius apart = from.apart;
  for (ptrdiff_t j = 0; j < count; ++j) {
    const bool overlaps =
        (image[j] == own_image) & (std::abs(x[j] - own_x) <= apart.x) & (std::abs(y[j] - own_y) <= apart.y);
    distances[j] = (overlaps | (group[j] == own_group)) ? kExcluded : 0;
  }
  for (const float* column = from.points.data(); column != from.points.data() + from.points.size();
       column += pitch) {
    const float own = column[query];
    for (ptrdiff_t j = 0; j < count; ++j) distances[j] += (column[j] - own) * (column[j] - own);
  }
  float nearest = kExcluded;
#pragma omp simd reduction(min : nearest)
  for (ptrdiff_t j = 0; j < count; ++j) nearest = lesser(nearest, distances[j]);
  return nearest;
}

HeldOut::Answer answer(const HeldOut::Layout& from, int query, bool with_gradient) {
  const Dataset& data = from.data;
  const int count = data.size(), own = data.class_of[query];
  std::vector<float> buffer(2 * size_t(count + kLanes));
  float *const distances = buffer.data(), *const kernels = distances + count + kLanes;
  const float nearest = measure(from, query, distances);
  if (nearest >= kExcluded) return {false, {}, NAN, {}};
#pragma omp simd
  for (int j = 0; j < count; ++j) kernels[j] = decay(distances[j] - nearest);

  HeldOut::Answer result;
  std::vector<double> weights;
  for (int c = 0; c < data.classes(); ++c) {
    const int first = data.class_start[c], end = data.class_start[c + 1];
    const double patterns =
        sum_over(first, end, [=](ptrdiff_t j) { return distances[j] < kExcluded ? 1.F : 0.F; });
    result.testable |= c == own && patterns > 0;
    weights.push_back(from.priors[c] / greater(patterns, 1.0));
    result.posteriors.push_back(weights[c] * sum_over(first, end, [=](ptrdiff_t j) { return kernels[j]; }));
  }
  const double total = std::accumulate(result.posteriors.begin(), result.posteriors.end(), 0.0);
  for (double& posterior : result.posteriors) posterior /= total;
  result.log_density = std::log(total) - nearest;
  if (!with_gradient || !result.testable) return result;

  // With s the share of a pattern in the total, ∂p/∂log w = −Σ s·([own class] − p)·(w·difference)².
  const double p = result.posteriors[own];
  for (int c = 0; c < data.classes(); ++c) {
    const auto factor = float(-2 * weights[c] / total * (int(c == own) - p) / (p + kFloor));
    for (int j = data.class_start[c]; j < data.class_start[c + 1]; ++j) kernels[j] *= factor;
  }
  for (size_t f = 0; f < data.features.size(); ++f) {
    const float* column = &from.points[f * (count + kLanes)];
    const float at = column[query];
    result.gradient.push_back(
        sum_over(0, count, [=](ptrdiff_t j) { return kernels[j] * (column[j] - at) * (column[j] - at); }));
  }
  return result;
}

}  // namespace nephos::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nephos {

HWY_EXPORT(answer);

HeldOut::HeldOut(const Dataset& data, const Weights& weights, std::vector<double> priors)
    : layout_{data, {}, {}, {}, {}, {}, {2 * data.reach.x, 2 * data.reach.y}, std::move(priors)} {
  layout_.priors.resize(data.classes(), 1);
  const double total = std::accumulate(layout_.priors.begin(), layout_.priors.end(), 0.0);
  for (double& prior : layout_.priors) prior /= total;
  for (int f = 0; f < int(weights.size()); ++f) {
    const float* column = data.column(f);
    const double gain = weights[f] / data.deviations[f] / std::sqrt(2.0);
    for (int i = 0; i < data.size(); ++i)
      layout_.points.push_back(float((double(column[i]) - column[0]) * gain));
    layout_.points.resize(layout_.points.size() + Dataset::kPadding);
  }
  for (const Sample& sample : data.samples) {
    layout_.image.push_back(sample.ground().image);
    layout_.x.push_back(sample.ground().x);
    layout_.y.push_back(sample.ground().y);
    layout_.group.push_back(sample.group);
  }
}

std::vector<HeldOut::Answer> HeldOut::answers(const std::vector<int>& queries, bool with_gradient) const {
  std::vector<Answer> all(queries.size());
  parallel_for(queries.size(),
               [&](size_t i) { all[i] = HWY_DYNAMIC_DISPATCH(answer)(layout_, queries[i], with_gradient); });
  return all;
}

double HeldOut::merit(double posterior) { return std::log(posterior + HWY_NAMESPACE::kFloor); }

Quality quality(const Dataset& data, const Weights& weights, const std::vector<int>& queries) {
  const auto answers = HeldOut(data, weights).answers(queries);
  std::map<int, double> tested;  // by class
  for (size_t i = 0; i < queries.size(); ++i) {
    if (answers[i].testable) ++tested[data.class_of[queries[i]]];
  }
  Quality found;
  for (size_t i = 0; i < queries.size(); ++i) {
    if (!answers[i].testable) continue;
    const int own = data.class_of[queries[i]];
    const std::vector<double>& posteriors = answers[i].posteriors;
    const double weight = 1 / (tested[own] * double(tested.size())),
                 merit = weight * HeldOut::merit(posteriors[own]);
    found.merit += merit;
    found.recall += winner_of(posteriors) == own ? weight : 0;
    ++found.tested;
    Quality::Share& share = found.by_group[data.samples[queries[i]].group];
    share.weight += weight, share.merit += merit;
  }
  return found;
}

bool Quality::clearly_beats(const Quality& other, double margin) const {
  // More than the usual one standard error, because the winner was also fitted to these samples.
  constexpr double kErrors = 1.5;
  const double lead = merit - other.merit;
  double variance = 0;
  for (const auto& [group, share] : by_group) {
    const auto theirs = other.by_group.find(group);
    if (theirs != other.by_group.end())
      variance += std::pow(share.merit - theirs->second.merit - share.weight * lead, 2);
  }
  return tested > 0 && other.tested > 0 && lead > margin + kErrors * std::sqrt(variance);
}

}  // namespace nephos
#endif
