#include "core/texture/cpu/column_histograms.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/texture/cpu/column_histograms.cpp"
#include <hwy/foreach_target.h>

#include "core/texture/cpu/bins-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nephos::cpu::HWY_NAMESPACE {

class ColumnAdder {
 public:
  ColumnAdder(const HistogramJob& job, ColumnHistograms& memory)
      : job_(job),
        memory_(memory),
        levels_(job.plan.recipe.levels),
        bins_(round_up(bin_count(job.sums.histogram, levels_) - 1, kBlock)),
        width_(job.band.extent().cols - 1 + job.window.anchors.cols) {}

  void run(bool continues, BandSums out) {
    const Rect& anchors = job_.window.anchors;
    const int step = job_.band.step;
    memory_.bins.resize(round_up<size_t>(width_, kBinRun)), memory_.window.resize(bins_);
    for (int row = 0; row < job_.band.rows; ++row) {
      const bool afresh = (row == 0 && !continues) || step >= anchors.rows;
      if (afresh) memory_.counts.assign(width_ * bins_, 0);
      const int bottom = job_.band.y + row * step + anchors.bottom();
      for (int y = bottom - (afresh ? anchors.rows : step); y < bottom; ++y) {
        count_row(y, 1);
        if (!afresh) count_row(y - anchors.rows, -1);
      }
      slide(row, out);
    }
  }

 private:
  static constexpr int kBlock = 16;  // bins
  using Tag = hn::CappedTag<int32_t, kBlock>;
  static constexpr ptrdiff_t kLanes = hn::MaxLanes(Tag());

  // Bin 0, of the invalid pairs, is not kept.
  void count_row(int y, int change) {
    const int x = job_.band.x + job_.window.anchors.x;
    const Level* a = job_.plane.right_from(x, y);
    const Level* b = job_.plane.right_from(x + job_.window.offset.dx, y + job_.window.offset.dy);
    uint16_t *const bins = memory_.bins.data(), *const counts = memory_.counts.data();
    for (int end = 0; end < entries_per_pair(job_.sums.histogram); ++end, std::swap(a, b)) {
      bin_finder(job_.sums.histogram)(a, b, levels_, int(width_), bins);
      for (ptrdiff_t column = 0; column < width_; ++column) {
        if (bins[column] > 0) counts[column * bins_ + bins[column] - 1] += change;
      }
    }
  }

  HWY_INLINE hn::Vec<Tag> counts_at(ptrdiff_t column, ptrdiff_t bin) const {
    return hn::PromoteTo(Tag(),
                         hn::LoadU(hn::Rebind<uint16_t, Tag>(), &memory_.counts[column * bins_ + bin]));
  }

  void slide(int row, BandSums out) {
    const int box = job_.window.anchors.cols, step = job_.band.step;
    int32_t* const window = memory_.window.data();
    for (ptrdiff_t bin = 0; bin < bins_; bin += kLanes) {
      auto sum = hn::Zero(Tag());
      for (int column = 0; column < box; ++column) sum = sum + counts_at(column, bin);
      hn::StoreU(sum, Tag(), window + bin);
    }
    for (int sample = 0, left = 0; sample < job_.band.cols; ++sample) {
      for (; left < sample * step; ++left) {
        for (ptrdiff_t bin = 0; bin < bins_; bin += kLanes) {
          hn::StoreU(hn::LoadU(Tag(), window + bin) + (counts_at(left + box, bin) - counts_at(left, bin)),
                     Tag(), window + bin);
        }
      }
      if (job_.sums.bits != kNoSum) out.row(job_.sums.bits, row)[sample] = bits(window);
      if (job_.sums.squares != kNoSum) out.row(job_.sums.squares, row)[sample] = squares(window);
      if (job_.sums.peak != kNoSum) out.row(job_.sums.peak, row)[sample] = peak(window);
    }
  }

  HWY_INLINE double bits(const int32_t* window) const {
    const int64_t* const table = job_.plan.count_bits.data();
    auto entries = hn::Zero(Tag());
    int64_t sum = 0;
    for (ptrdiff_t first = 0; first < bins_; first += kLanes) {
      entries = entries + hn::LoadU(Tag(), window + first);
      HWY_UNROLL(16)
      for (ptrdiff_t bin = first; bin < first + kLanes; ++bin) sum += table[window[bin]];
    }
    return double(table[hn::GetLane(hn::SumOfLanes(Tag(), entries))] - sum) / kBitsUnit;
  }

  HWY_INLINE double squares(const int32_t* window) const {
    const hn::CappedTag<double, kBlock> d;
    const auto diagonal = hn::Set(d, diagonal_bins(job_.sums.histogram, levels_));
    auto sum = hn::Zero(d), index = hn::Iota(d, 0);
    for (ptrdiff_t bin = 0; bin < bins_;
         bin += hn::MaxLanes(d), index = index + hn::Set(d, hn::MaxLanes(d))) {
      const auto count = hn::PromoteTo(d, hn::LoadU(hn::Rebind<int32_t, decltype(d)>(), window + bin));
      sum = sum + count * hn::IfThenElse(index < diagonal, count + count, count);
    }
    return hn::GetLane(hn::SumOfLanes(d, sum));
  }

  HWY_INLINE double peak(const int32_t* window) const {
    const int diagonal = diagonal_bins(job_.sums.histogram, levels_);
    int32_t most = 0;
#pragma omp simd reduction(max : most)
    for (int bin = 0; bin < int(bins_); ++bin) most = greater(most, window[bin] << (bin < diagonal));
    return most;
  }

  const HistogramJob& job_;
  ColumnHistograms& memory_;
  const int levels_;
  const ptrdiff_t bins_, width_;
};

void add_columns(const HistogramJob& job, bool continues, ColumnHistograms& columns, BandSums out) {
  ColumnAdder(job, columns).run(continues, out);
}

}  // namespace nephos::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nephos::cpu {

HWY_EXPORT(add_columns);

void add_column_histograms(const HistogramJob& job, bool continues, ColumnHistograms& columns, BandSums out) {
  HWY_DYNAMIC_DISPATCH(add_columns)(job, continues, columns, out);
}

}  // namespace nephos::cpu
#endif
