// What the two search kernels share.
#pragma once

#include "gpu/network.cuh"
#include "gpu/warp.cuh"

namespace nephos::gpu {

constexpr float kKernelError = 2e-6F;  // of fast_exp2(), a few times over for changes of unit

// Until a pixel is done, its probabilities wait as scores, which round by this many bits. They are divided by
// their own total, so that this counts as one more error of the densities.
__device__ __forceinline__ float score_error(float shift) {
  return 2 * bounds::kRoundoff * (fabsf(shift) + 32);
}

// A pixel's classes, as they come in.
struct Ranking {
  float best = 0, best_bound = 0, rival = 0, total = 0, dropped = 0;
  int winner = 0;

  // `rest` bounds the density of the class's patterns that were not evaluated.
  __device__ void add(int c, float density, float rest) {
    const bool leads = density > best;
    rival = fmaxf(rival, leads ? best_bound : density + rest);
    if (leads) winner = c, best = density, best_bound = density + rest;
    total += density;
    dropped += rest;
  }
  __device__ void scale(float factor) {
    best *= factor, best_bound *= factor, rival *= factor, total *= factor, dropped *= factor;
  }

  __device__ bool write_if_proven(const NetworkView& network, const SearchJob& job, uint32_t pixel,
                                  float unit, float error) const {
    const bounds::Tally tally{best, total, rival, dropped, unit, error};
    const auto verdict = bounds::judge(tally, job.demands);
    if (verdict == bounds::kInDoubt) return false;
    job.out.labels[pixel] = verdict == bounds::kUnknown ? network.unknown_code : network.codes[winner];
    if (job.out.confidence) job.out.confidence[pixel] = best / total;
    if (job.out.tallies) job.out.tallies[pixel] = tally;
    return true;
  }
};

// 0 in the dimensions that only pad.
__device__ __forceinline__ float coordinate(const NetworkView& network, const SearchJob& job, uint32_t pixel,
                                            int d) {
  return d < network.dimensions
             ? kernel_units(job.features[d * job.plane() + pixel], network.centre[d], network.gain[d])
             : 0;
}

__device__ __forceinline__ void append(uint32_t* list, uint32_t pixel) {
  list[1 + atomicAdd(list, 1)] = pixel;
}

}  // namespace nephos::gpu
