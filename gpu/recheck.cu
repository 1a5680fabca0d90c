// A warp for each pixel that the search left in doubt: every pattern, one to a lane, by plain differences.
#include "gpu/ranking.cuh"

namespace nephos::gpu {
namespace {

constexpr int kWarps = 4;
constexpr int kTogether = 4;  // groups whose reads are in flight at once

// Each lane keeps its own unit until the class is done.
struct Density {
  float unit, sum;

  __device__ void add(float squared) {
    if (squared < unit - 16) sum *= fast_exp2(floorf(squared) - unit), unit = floorf(squared);
    sum += fast_exp2(unit - squared);
  }
};

__global__ __launch_bounds__(kWarps* kWarp) void recheck_pixels(const NetworkView network,
                                                                const SearchJob job) {
  __shared__ __align__(16) float queries[kWarps][kMaxModelFeatures];
  const int warp = int(threadIdx.x) / kWarp;
  float* const query = queries[warp];
  for (uint32_t i = blockIdx.x * kWarps + warp; i < job.doubts[0]; i += gridDim.x * kWarps) {
    const uint32_t pixel = job.doubts[1 + i];
    float squared_length = 0;
    __syncwarp();
    for (int d = lane(); d < network.padded; d += kWarp) {
      query[d] = coordinate(network, job, pixel, d);
      squared_length += query[d] * query[d];
    }
    __syncwarp();

    Ranking ranking;
    float unit = bounds::kLargestShift;
    for (int c = 0; c < network.classes; ++c) {
      Density density{unit, 0};
      const int end = network.first_group[c + 1];
      for (int first = network.first_group[c]; first < end; first += kTogether) {
        float squared[kTogether];
        for (int k = 0; k < kTogether; ++k) squared[k] = first + k < end ? network.bias[c] : INFINITY;
        for (int d = 0; d < network.padded; d += 4) {
          const float4 own = *reinterpret_cast<const float4*>(query + d);
          float4 points[kTogether];
          for (int k = 0; k < kTogether; ++k)
            points[k] = __ldg(network.points +
                              (size_t(lesser(first + k, end - 1)) * network.padded + d) / 4 * kWarp + lane());
          for (int k = 0; k < kTogether; ++k) {
            for (const float difference :
                 {points[k].x - own.x, points[k].y - own.y, points[k].z - own.z, points[k].w - own.w})
              squared[k] = fmaf(difference, difference, squared[k]);
          }
        }
        for (const float each : squared) density.add(each);
      }
      const float lowest = warp_min(density.unit),
                  sum = warp_sum(density.sum * fast_exp2(lowest - density.unit));
      ranking.scale(fast_exp2(lowest - unit));
      ranking.add(c, sum, 0);
      unit = lowest;
      if (job.out.probabilities && lane() == c % kWarp)
        job.out.probabilities[c * job.plane() + pixel] = __log2f(sum) - unit;
    }
    if (job.out.probabilities) {
      float *const scores = job.out.probabilities + pixel, total = 0;
      for (int c = lane(); c < network.classes; c += kWarp)
        total += fast_exp2(scores[c * job.plane()] + unit);
      total = warp_sum(total);
      for (int c = lane(); c < network.classes; c += kWarp)
        scores[c * job.plane()] = fast_exp2(scores[c * job.plane()] + unit) / total;
    }
    const float error =
        bounds::density_error(network.shape, sqrtf(warp_sum(squared_length)), 0, unit + 1, kKernelError) +
        score_error(unit);
    if (lane() == 0 && !ranking.write_if_proven(network, job, pixel, unit, error))
      append(job.unsettled, pixel);
  }
}

}  // namespace

void recheck(const NetworkView& network, const SearchJob& job, const Stream& stream) {
  stream.launch(recheck_pixels, 12 * stream.attribute(cudaDevAttrMultiProcessorCount), kWarps * kWarp, 0,
                network, job);
}

}  // namespace nephos::gpu
