// The bins of a line of pairs. Compiled once for each target.
#if defined(NEPHOS_TEXTURE_BINS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NEPHOS_TEXTURE_BINS_INL
#undef NEPHOS_TEXTURE_BINS_INL
#else
#define NEPHOS_TEXTURE_BINS_INL
#endif

#include <hwy/highway.h>

#include "core/texture/histograms.h"

HWY_BEFORE_NAMESPACE();
namespace nephos::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr int kBinRun = 16;  // pairs whose bins are computed together

// Reads and writes whole runs.
template <Histogram kHistogram>
void find_bins(const Level* a, const Level* b, int levels, int count, uint16_t* bins) {
  for (int run = 0; run < count; run += kBinRun) {
#pragma omp simd simdlen(kBinRun)
    for (int i = 0; i < kBinRun; ++i) bins[run + i] = bin(kHistogram, a[run + i], b[run + i], levels);
  }
}

inline auto bin_finder(Histogram histogram) {
  switch (histogram) {
    case Histogram::kCell: return find_bins<Histogram::kCell>;
    case Histogram::kLevel: return find_bins<Histogram::kLevel>;
    case Histogram::kTotal: return find_bins<Histogram::kTotal>;
    case Histogram::kDifference: return find_bins<Histogram::kDifference>;
    default: return find_bins<Histogram::kGap>;
  }
}

}  // namespace nephos::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
