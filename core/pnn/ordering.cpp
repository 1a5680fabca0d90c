#include "core/pnn/ordering.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace nephos {
namespace {

constexpr int kBuckets = 16;  // over a standard deviation either side of the mean

struct Axis {
  const float* plane;
  float mean, deviation;
};

// From a sample: a poor choice only costs time.
Axis widest_axis(Planes features, std::span<const double> gain, std::span<const uint32_t> pixels) {
  const size_t samples = std::clamp<size_t>(pixels.size() / 16, 8, 64), stride = pixels.size() / samples;
  Axis widest{features.data, 0, 0};
  double widest_spread = 0;
  for (size_t d = 0; d < gain.size(); ++d) {
    const float* plane = features.row(int(d), 0);
    const float origin = plane[pixels[0]];
    float sum = 0, squares = 0;
    for (size_t i = 0; i < samples; ++i) {
      const float value = plane[pixels[i * stride + stride / 2]] - origin;
      sum += value;
      squares += value * value;
    }
    const float mean = sum / float(samples), variance = squares / float(samples) - mean * mean;
    const double spread = variance * gain[d] * gain[d];
    if (spread > widest_spread) widest = {plane, origin + mean, variance}, widest_spread = spread;
  }
  widest.deviation = std::sqrt(widest.deviation);
  return widest;
}

void find_buckets(Axis axis, float scale, std::span<const uint32_t> pixels, int32_t* buckets) {
#pragma omp simd
  for (size_t i = 0; i < pixels.size(); ++i) {
    const float position = (axis.plane[pixels[i]] - axis.mean) * scale + kBuckets / 2.F;
    buckets[i] = int32_t(lesser(greater(position, 0.F), kBuckets - 1.F));
  }
}

// A counting sort; returns how many lie in the lower half of the buckets. Neighbours tend to share a bucket,
// so the pixels are taken from kParts parts in turn, each with counters of its own that need not wait.
template <size_t kParts>
size_t sort_by_bucket(std::span<const uint32_t> pixels, const int32_t* buckets, uint32_t* sorted) {
  std::array<uint32_t, kBuckets * kParts + 1> starts{};
  const auto for_each_pixel = [&](auto visit) {
    const size_t share = pixels.size() / kParts;
    for (size_t i = 0; i < share; ++i) {
      for (size_t part = 0; part < kParts; ++part) visit(part * share + i, part);
    }
    for (size_t i = share * kParts; i < pixels.size(); ++i) visit(i, kParts - 1);
  };
  for_each_pixel([&](size_t i, size_t part) { ++starts[buckets[i] * kParts + part + 1]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  const size_t below = starts[kBuckets / 2 * kParts];
  for_each_pixel([&](size_t i, size_t part) { sorted[starts[buckets[i] * kParts + part]++] = pixels[i]; });
  return below;
}

}  // namespace

size_t Ordering::split(std::span<uint32_t> pixels) {
  const size_t count = pixels.size(), units = divide_up(count, unit_);
  const Axis axis = widest_axis(features_, gain_, pixels);
  const float scale = kBuckets / 2.F / axis.deviation;
  if (!std::isnormal(scale)) return units / 2 * unit_;

  unsorted_.assign(pixels.begin(), pixels.end());
  buckets_.resize(greater(buckets_.size(), count));
  find_buckets(axis, scale, unsorted_, buckets_.data());
  const size_t below =
      (count >= 256 ? sort_by_bucket<4> : sort_by_bucket<1>)(unsorted_, buckets_.data(), pixels.data());
  const size_t below_mean = (below + unit_ / 2) / unit_;

  const size_t least = divide_up<size_t>(units, 8);  // keeps the tree's depth logarithmic
  return std::clamp(below_mean, least, units - least) * unit_;
}

std::vector<std::span<uint32_t>> Ordering::cut(std::span<uint32_t> pixels, size_t size) {
  std::vector<std::span<uint32_t>> runs, pending{pixels};
  while (!pending.empty()) {
    const std::span<uint32_t> run = pending.back();
    pending.pop_back();
    if (run.size() > size) {
      const size_t middle = split(run);
      pending.push_back(run.subspan(middle));
      pending.push_back(run.first(middle));
    } else if (!run.empty()) {
      runs.push_back(run);
    }
  }
  return runs;
}

void Ordering::sort(std::span<uint32_t> pixels) {
  while (pixels.size() > unit_) {
    const size_t middle = split(pixels);
    sort(pixels.first(middle));
    pixels = pixels.subspan(middle);
  }
}

}  // namespace nephos
