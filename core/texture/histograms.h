// The five histograms of a window's pairs, and the table that keeps their entropy in integers.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "core/geometry.h"
#include "core/texture/sums.h"

namespace nephos {

// Cells are unordered pairs: half of the symmetric co-occurrence matrix.
enum class Histogram { kCell, kLevel, kTotal, kDifference, kGap };

// The sums that are wanted of one histogram; kNoSum for the others.
struct HistogramSums {
  Histogram histogram;
  Sum squares, bits, peak;
};

inline std::vector<HistogramSums> histograms_for(SumSet needs) {
  std::vector<HistogramSums> wanted;
  for (HistogramSums sums : {HistogramSums{Histogram::kCell, kCellSquares, kCellBits, kCellPeak},
                             {Histogram::kLevel, kNoSum, kLevelBits, kNoSum},
                             {Histogram::kTotal, kTotalSquares, kTotalBits, kNoSum},
                             {Histogram::kDifference, kDifferenceSquares, kDifferenceBits, kNoSum},
                             {Histogram::kGap, kGapSquares, kGapBits, kNoSum}}) {
    for (Sum* sum : {&sums.squares, &sums.bits, &sums.peak}) {
      if (!needs.has(*sum)) *sum = kNoSum;
    }
    if (sums.squares != kNoSum || sums.bits != kNoSum || sums.peak != kNoSum) wanted.push_back(sums);
  }
  return wanted;
}

// Bin 0 takes the invalid pairs, and is included.
NEPHOS_INLINE constexpr int bin_count(Histogram histogram, int levels) {
  switch (histogram) {
    case Histogram::kCell: return 1 + levels * (levels + 1) / 2;
    case Histogram::kTotal:
    case Histogram::kDifference: return 2 * levels;
    default: return 1 + levels;
  }
}

// The level histogram counts both ends of a pair: bin(a, b) and bin(b, a).
NEPHOS_INLINE constexpr int entries_per_pair(Histogram histogram) {
  return histogram == Histogram::kLevel ? 2 : 1;
}

// Every intermediate fits 16 bits, so that vectors take 16-bit lanes.
NEPHOS_INLINE uint16_t bin(Histogram histogram, Level a, Level b, int levels) {
  const Level low = lesser(a, b);
  const auto gap = uint16_t(greater(a, b) - low);
  uint16_t index = gap;
  // Cells go diagonal by diagonal, the main one first.
  if (histogram == Histogram::kCell) index = gap * levels - (uint16_t(gap * (gap - 1)) >> 1) + low;
  if (histogram == Histogram::kLevel) index = a;
  if (histogram == Histogram::kTotal) index = a + b;
  if (histogram == Histogram::kDifference) index = a - b + levels - 1;
  return low < 0 ? uint16_t(0) : uint16_t(index + 1);
}

// Whether 16 bits hold twice the number of a window's pairs, and 32 bits twice its square.
inline bool fits_short_counts(const Rect& anchors) { return anchors.area() <= INT16_MAX; }

// Bins 1 to this are on the main diagonal.
NEPHOS_INLINE constexpr int diagonal_bins(Histogram histogram, int levels) {
  return histogram == Histogram::kCell ? levels : 0;
}

// 38 fractional bits: the largest entry, for 2·511², is under 2^62, and mutual information is within 1e-11,
// which imc2 needs because it takes a square root near zero.
constexpr double kBitsUnit = double(int64_t{1} << 38);

// c·log₂c for c = 0 to `largest`. Long double keeps the table from depending on a libm's last bit.
inline std::vector<int64_t> count_bits_table(int largest) {
  std::vector<int64_t> table(largest + 1);
  for (int count = 2; count <= largest; ++count) {
    table[count] = std::llrint(count * std::log2(static_cast<long double>(count)) * kBitsUnit);
  }
  return table;
}

}  // namespace nephos
