// Nine FMA-unit instructions and one ex2 for each pixel and pattern, from registers and broadcasts.
#include "bench/brute_force.h"
#include "gpu/warp.cuh"

namespace nephos::bench {
namespace {

constexpr int kDimensions = 8, kPixels = 8, kThreads = 128;

struct Job {
  const float* features;
  size_t count;
  const float4* records;  // 2p in two, then −|p|² − bias
  const int* class_start;
  int classes;
  const double *centre, *gain;
  uint16_t* winners;
};

// The kernels lack their common factor 2^−|q|², which overflows far from the patterns' mean.
__global__ __launch_bounds__(kThreads) void evaluate(const Job job) {
  const size_t first = size_t(blockIdx.x) * kThreads * kPixels + threadIdx.x;
  float q[kPixels][kDimensions], best[kPixels] = {};
  int winner[kPixels] = {};
  for (int k = 0; k < kPixels; ++k) {
    const size_t pixel = lesser(first + k * kThreads, job.count - 1);
    for (int d = 0; d < kDimensions; ++d)
      q[k][d] = kernel_units(job.features[d * job.count + pixel], job.centre[d], job.gain[d]);
  }
  for (int c = 0; c < job.classes; ++c) {
    float sums[kPixels] = {};
    const int end = job.class_start[c + 1];
#pragma unroll 4
    for (int p = job.class_start[c]; p < end; ++p) {
      const float4 a = __ldg(job.records + 3 * p), b = __ldg(job.records + 3 * p + 1);
      const float start = __ldg(&job.records[3 * p + 2].x),
                  pattern[] = {a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w};
      for (int k = 0; k < kPixels; ++k) {
        float exponent = start;
        for (int d = 0; d < kDimensions; ++d) exponent = fmaf(q[k][d], pattern[d], exponent);
        sums[k] += gpu::fast_exp2(exponent);
      }
    }
    for (int k = 0; k < kPixels; ++k) {
      if (sums[k] > best[k]) best[k] = sums[k], winner[k] = c;
    }
  }
  for (int k = 0; k < kPixels; ++k) {
    if (first + k * kThreads < job.count) job.winners[first + k * kThreads] = winner[k];
  }
}

}  // namespace

double brute_force(const Network& network, const std::vector<float>& features,
                   std::vector<uint16_t>& labels) {
  if (network.dimensions != kDimensions) fail("The brute force takes ", kDimensions, " features");
  std::vector<float> records;
  for (int c = 0; c < network.classes; ++c) {
    for (int p = network.class_start[c]; p < network.class_start[c + 1]; ++p) {
      float start = -network.bias[c];
      for (const float value : std::span(network.points).subspan(p * kDimensions, kDimensions)) {
        records.push_back(2 * value);
        start -= value * value;
      }
      records.insert(records.end(), {start, 0, 0, 0});
    }
  }
  const gpu::Stream stream(0);
  gpu::Buffer<float> device_features, device_records;
  gpu::Buffer<int> class_start;
  gpu::Buffer<double> centre, gain;
  gpu::Buffer<uint16_t> winners;
  labels.resize(features.size() / kDimensions);
  const Job job{device_features.upload(features, stream),
                labels.size(),
                reinterpret_cast<float4*>(device_records.upload(records, stream)),
                class_start.upload(network.class_start, stream),
                network.classes,
                centre.upload(network.centre, stream),
                gain.upload(network.gain, stream),
                winners.reserve(labels.size())};
  double milliseconds = 0;
  stream.timed(&milliseconds, [&] {
    stream.launch(evaluate, divide_up<size_t>(job.count, kThreads * kPixels), kThreads, 0, job);
  });
  stream.copy(labels.data(), job.winners, labels.size());
  stream.wait();
  for (uint16_t& label : labels) label = network.codes[label];
  return milliseconds;
}

}  // namespace nephos::bench
