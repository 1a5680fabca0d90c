// What lets one formula serve scalar, vectorised and device code.
#pragma once

#ifdef __CUDACC__
#define NEPHOS_INLINE __host__ __device__ __forceinline__
#define NEPHOS_OUTLINE __host__ __device__ __noinline__ inline
#define NEPHOS_SIMD
#else
#define NEPHOS_SIMD _Pragma("omp simd")
#define NEPHOS_INLINE inline __attribute__((always_inline))
#define NEPHOS_OUTLINE inline __attribute__((noinline))
#endif

namespace nephos {

// By value, unlike std::min and std::max, so that loops around them vectorise.
template <class T>
NEPHOS_INLINE constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
NEPHOS_INLINE constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

template <class T>
NEPHOS_INLINE constexpr T divide_up(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
NEPHOS_INLINE constexpr T round_up(T value, T multiple) {
  return divide_up(value, multiple) * multiple;
}

}  // namespace nephos
