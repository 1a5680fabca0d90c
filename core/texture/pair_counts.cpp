#include "core/texture/pair_counts.h"

#include <algorithm>
#include <bit>

namespace nephos {
namespace {

template <int kTerm = 0>
NEPHOS_INLINE void add_terms(Pair pair, double count, double* sums) {
  sums[kTerm] += count * term<kTerm>(pair);
  if constexpr (kTerm + 1 < kTermCount) add_terms<kTerm + 1>(pair, count, sums);
}

template <Histogram kHistogram>
void fill(std::span<const PairCounts::Cell> cells, int levels, SparseCounts& histogram) {
  for (const auto [a, b, count] : cells) {
    histogram.add(bin(kHistogram, a, b, levels), count);
    if (entries_per_pair(kHistogram) == 2) histogram.add(bin(kHistogram, b, a, levels), count);
  }
}

}  // namespace

void SparseCounts::add_each(const uint32_t* bins, int count) {
  uint64_t* const counts = counts_.data();
  uint32_t* used = used_.data() + used_count_;
  for (int i = 0; i < count; ++i) {
    *used = bins[i];
    used += counts[bins[i]]++ == 0;
  }
  used_count_ = used - used_.data();
}

// Levels are counted from 1 here, so that an invalid one needs no branch.
PairCounts::PairCounts(int levels)
    : levels_(levels),
      shift_(int(std::bit_width(unsigned(levels)))),
      pairs_(size_t(levels + 1) << shift_),
      histogram_(greater(bin_count(Histogram::kCell, levels), 2 * levels)) {}

void PairCounts::add(const Level* a, const Level* b, int count) {
  constexpr int kTogether = 512;
  std::array<uint32_t, kTogether> bins;  // NOLINT(*-member-init): filled before it is read
  for (int first = 0; first < count; first += kTogether) {
    const int part = lesser(count - first, kTogether);
    for (int i = 0; i < part; ++i) bins[i] = bin_of(a[first + i], b[first + i]);
    pairs_.add_each(bins.data(), part);
  }
}

void PairCounts::add_rows(const Level* a, const Level* b, int cols, int rows, ptrdiff_t pitch) {
  const size_t bin_count = size_t(levels_ + 1) << shift_;
  if (size_t(cols) * rows <= 4 * bin_count) {
    for (int row = 0; row < rows; ++row) add(a + row * pitch, b + row * pitch, cols);
    return;
  }
  // Where pairs far outnumber bins, plain increments are cheaper; four copies keep equal neighbours from
  // waiting.
  std::vector<uint32_t> copies(4 * bin_count), bins(cols);
  for (int row = 0; row < rows; ++row, a += pitch, b += pitch) {
    for (size_t i = 0; i < bins.size(); ++i) bins[i] = 4 * bin_of(a[i], b[i]) + uint32_t(i) % 4;
    for (const uint32_t bin : bins) ++copies[bin];
  }
  for (size_t at = 0; at < copies.size(); ++at) {
    if (copies[at] > 0) pairs_.add(at / 4, copies[at]);
  }
}

void PairCounts::add(std::span<const Cell> cells) {
  for (const auto [a, b, count] : cells) pairs_.add(bin_of(a, b), count);
}

std::vector<PairCounts::Cell> PairCounts::take() {
  std::vector<Cell> cells;
  cells.reserve(512);
  pairs_.drain([&](uint32_t bin, uint64_t count) {
    const auto a = Level((bin >> shift_) - 1), b = Level((bin & ((1U << shift_) - 1)) - 1);
    if (a != kInvalidLevel && b != kInvalidLevel) cells.push_back({a, b, count});
  });
  return cells;
}

Sums PairCounts::sums(std::span<const Cell> cells, std::span<const HistogramSums> wanted, int centre,
                      std::span<const int64_t> count_bits) {
  using enum Histogram;
  std::array<double, kTermCount> terms{};
  for (const auto [a, b, count] : cells)
    add_terms(Pair::of(a, b, centre + 1), double(int64_t(count)), terms.data());
  Sums sums{};
  std::ranges::copy(terms, sums.begin());

  // A table's entries are under 2^62, so those of the parts of one total add up exactly.
  const auto bits_of = [&](int64_t count) -> __int128_t {
    return count < std::ssize(count_bits) ? count_bits[count]
                                          : __int128_t(double(count) * std::log2(double(count)) * kBitsUnit);
  };
  for (const HistogramSums& each : wanted) {
    constexpr std::array kFill{fill<kCell>, fill<kLevel>, fill<kTotal>, fill<kDifference>, fill<kGap>};
    kFill[int(each.histogram)](cells, levels_, histogram_);
    int64_t entries = 0, peak = 0;
    double squares = 0;
    __int128_t bits = 0;
    const int diagonal = diagonal_bins(each.histogram, levels_);
    histogram_.drain([&](uint32_t index, int64_t count) {
      const int64_t weighted = count << int(int(index) <= diagonal);
      entries += count, squares += double(count) * double(weighted), bits += bits_of(count),
          peak = greater(peak, weighted);
    });
    if (each.squares != kNoSum) sums[each.squares] = squares;
    if (each.bits != kNoSum) sums[each.bits] = double(bits_of(entries) - bits) / kBitsUnit;
    if (each.peak != kNoSum) sums[each.peak] = double(peak);
  }
  return sums;
}

}  // namespace nephos
