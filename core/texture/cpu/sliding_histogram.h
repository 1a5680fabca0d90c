// Histogram sums for sixteen rows of windows at once.
//
// The windows slide right together, and a bin holds one count for each. A pair that enters or leaves then
// changes one vector, not up to sixteen scattered counts; a pair replaced by its like changes nothing; and
// only the bins that changed are looked up again.
#pragma once

#include <cstdint>
#include <vector>

#include <hwy/aligned_allocator.h>

#include "core/texture/cpu/level_plane.h"
#include "core/texture/plan.h"

namespace nephos::cpu {

constexpr int kBandRows = 16;

// Where sums go: kBandRows rows of `pitch` doubles for each histogram sum.
struct BandSums {
  double* data;
  size_t pitch;

  static size_t size(size_t pitch) { return size_t(kSumCount - kTermCount) * kBandRows * pitch; }
  double* row(int sum, int y) const { return data + (size_t(sum - kTermCount) * kBandRows + y) * pitch; }
};

struct HistogramJob {
  const Plan& plan;
  const LevelPlane& plane;
  PairWindow window;
  HistogramSums sums;
  Grid band;  // at most kBandRows rows
};

// All zero between jobs, because each job slides its last window out again.
class HistogramMemory {
 public:
  void* zeroed(size_t bytes);

 private:
  hwy::AlignedFreeUniquePtr<uint8_t[]> memory_;
  size_t size_ = 0;
};

void slide_histogram(const HistogramJob& job, HistogramMemory& memory, BandSums out);

}  // namespace nephos::cpu
