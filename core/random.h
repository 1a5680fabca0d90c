#pragma once

#include <cstdint>

#include "core/portable.h"

namespace nephos {

// A bijective hash (the output function of SplitMix64). Ranking pixels by the hash of their position gives a
// random sample that does not depend on the order in which they are visited.
NEPHOS_INLINE constexpr uint64_t scramble(uint64_t key) {
  key += 0x9e3779b97f4a7c15;
  key = (key ^ (key >> 30)) * 0xbf58476d1ce4e5b9;
  key = (key ^ (key >> 27)) * 0x94d049bb133111eb;
  return key ^ (key >> 31);
}

// A random rank for each pixel. Multiples of the golden ratio spread evenly along a row, for one addition a
// pixel.
constexpr uint64_t row_rank(int image, int y) { return scramble(uint64_t(image) << 32 | uint64_t(y)); }
constexpr uint64_t pixel_rank(uint64_t row, int x) { return row + 0x9e3779b97f4a7c15 * uint64_t(x); }

// In [0, 1).
constexpr double uniform(uint64_t key) { return double(scramble(key) >> 11) * 0x1p-53; }

}  // namespace nephos
