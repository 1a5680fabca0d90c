#pragma once

#include "gpu/runtime.cuh"

namespace nephos::gpu {

__device__ __forceinline__ int lane() { return int(threadIdx.x) % kWarp; }

// Every lane gets the result.
template <class T, class Combine>
__device__ __forceinline__ T warp_reduce(T value, Combine combine) {
#pragma unroll
  for (int distance = kWarp / 2; distance > 0; distance /= 2) {
    value = combine(value, __shfl_xor_sync(kAllLanes, value, distance));
  }
  return value;
}
__device__ __forceinline__ float warp_min(float value) {
#if __CUDA_ARCH__ >= 800
  // One instruction on integers, which order like floats once the negative ones are mirrored.
  const auto mirrored = [](int bits) { return bits ^ ((bits >> 31) & INT32_MAX); };
  return __int_as_float(mirrored(__reduce_min_sync(kAllLanes, mirrored(__float_as_int(value)))));
#else
  return warp_reduce(value, [](float a, float b) { return fminf(a, b); });
#endif
}
__device__ __forceinline__ float warp_max(float value) { return -warp_min(-value); }
template <class T>
__device__ __forceinline__ T warp_sum(T value) {
  return warp_reduce(value, [](T a, T b) { return a + b; });
}

// One instruction, within 2 ulp (PTX ISA, ex2); results under 2^−126 are 0.
__device__ __forceinline__ float fast_exp2(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

}  // namespace nephos::gpu
