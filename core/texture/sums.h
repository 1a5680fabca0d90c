// The integer sums over a window's pixel pairs from which every statistic follows.
//
// First-order statistics are those of the pairs at offset (0, 0). Sums travel as doubles, exactly: a window
// has under 2^18 pairs and no term exceeds 2^32, so the order of addition cannot matter.
#pragma once

#include <cstdint>

#include "core/portable.h"

namespace nephos {

constexpr int kMaxRadius = 255;
constexpr int kMaxLevels = 256;

using Level = int16_t;
constexpr Level kInvalidLevel = -1;

// For a pair of levels (a, b), "total" is a + b − (levels − 1) and "gap" is |a − b|.
enum Sum : int {
  // Sums of one term a pair: box sums, whose cost does not depend on the radius.
  kPairs,
  kTotal1,
  kTotal2,
  kTotal3,
  kTotal4,
  kGap1,
  kGap2,
  kGap3,
  kGap4,
  kEqual,      // pairs with a = b
  kCloseness,  // kClosenessUnit / (1 + gap²)
  // Sums over a histogram's counts c, which add up to n. Squares is Σc², Bits is n·log₂n − Σc·log₂c.
  kCellSquares,  // cells on the diagonal count twice
  kCellBits,
  kCellPeak,  // the largest count, doubled on the diagonal
  kLevelBits,
  kTotalSquares,
  kTotalBits,
  kDifferenceSquares,
  kDifferenceBits,
  kGapSquares,
  kGapBits,
  // Sums over runs of level g, from 1, and length l. The first eight are of the terms of run_terms().
  kShort,  // 1 / l²
  kLong,   // l²
  kLow,    // 1 / g²
  kHigh,   // g²
  kShortLow,
  kShortHigh,
  kLongLow,
  kLongHigh,
  kRuns,
  kRunLevelSquares,   // Σc² over the counts of the runs of each level
  kRunLengthSquares,  // and of each length
  kSumCount,
  kNoSum = kSumCount
};
constexpr int kTermCount = kCellSquares;

struct SumSet {
  uint64_t bits = 0;
  NEPHOS_INLINE bool has(int sum) const { return (bits >> sum) & 1U; }
  void add(Sum sum) { bits |= uint64_t{1} << sum; }
};

struct Pair {
  int32_t valid, total, gap;  // all 0 unless both pixels are valid

  NEPHOS_INLINE static Pair of(int a, int b, int levels) {
    const int32_t keep = ~((a | b) >> 31);
    return {keep & 1, keep & (a + b - (levels - 1)), keep & (a < b ? b - a : a - b)};
  }
};

constexpr float kClosenessUnit = 1 << 30;

// An int32 wherever that holds it, because vectors take twice as many of those.
template <int kTerm>
NEPHOS_INLINE auto term(Pair pair) {
  const int32_t base = kTerm <= kTotal4 ? pair.total : pair.gap;
  if constexpr (kTerm == kPairs) {
    return pair.valid;
  } else if constexpr (kTerm == kTotal1 || kTerm == kGap1) {
    return base;
  } else if constexpr (kTerm == kTotal2 || kTerm == kGap2) {
    return base * base;
  } else if constexpr (kTerm == kTotal3 || kTerm == kGap3) {
    return base * base * base;
  } else if constexpr (kTerm == kTotal4 || kTerm == kGap4) {
    return double(base * base) * double(base * base);
  } else if constexpr (kTerm == kEqual) {
    return pair.valid & int32_t(base == 0);
  } else {
    static_assert(kTerm == kCloseness);
    return -pair.valid & int32_t(kClosenessUnit / float(1 + base * base));
  }
}

}  // namespace nephos
