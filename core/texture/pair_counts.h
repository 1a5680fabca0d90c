// The pairs of a window or a zone, counted by their two levels, and the sums that follow from those counts.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/texture/histograms.h"

namespace nephos {

using Sums = std::array<double, kSumCount>;

// Counts by bin, and a list of the bins in use, so that few entries cost little however many bins there are.
class SparseCounts {
 public:
  explicit SparseCounts(size_t bins = 0) : counts_(bins), used_(bins + 1) {}

  void add(uint32_t bin, uint64_t count) {
    used_[used_count_] = bin;
    used_count_ += counts_[bin] == 0;
    counts_[bin] += count;
  }
  void add_each(const uint32_t* bins, int count);
  // Calls visit(bin, count) for each bin in use, and empties them.
  template <class Visit>
  void drain(Visit visit) {
    for (size_t i = 0; i < used_count_; ++i) {
      visit(used_[i], counts_[used_[i]]);
      counts_[used_[i]] = 0;
    }
    used_count_ = 0;
  }

 private:
  std::vector<uint64_t> counts_;
  std::vector<uint32_t> used_;
  size_t used_count_ = 0;
};

// One thread's.
class PairCounts {
 public:
  struct Cell {
    Level a, b;
    uint64_t count;
  };

  explicit PairCounts(int levels);

  // The pairs a[i], b[i].
  void add(const Level* a, const Level* b, int count);
  void add_rows(const Level* a, const Level* b, int cols, int rows, ptrdiff_t pitch);
  void add(std::span<const Cell> cells);
  // Those of the valid pairs so far, which it then forgets.
  std::vector<Cell> take();

  // Totals are taken about `centre`. The bits of counts beyond the table are computed.
  Sums sums(std::span<const Cell> cells, std::span<const HistogramSums> wanted, int centre,
            std::span<const int64_t> count_bits);

 private:
  uint32_t bin_of(Level a, Level b) const { return uint32_t(a + 1) << shift_ | uint32_t(b + 1); }

  int levels_, shift_;
  SparseCounts pairs_, histogram_;
};

}  // namespace nephos
