#include "core/texture/cpu/sliding_histogram.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>
#include <span>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/texture/cpu/sliding_histogram.cpp"
#include <hwy/foreach_target.h>

#include "core/texture/cpu/bins-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nephos::cpu::HWY_NAMESPACE {

// Bit y is set where in[y] and out[y] differ, for y under `rows`, which is at most 64.
HWY_INLINE uint64_t differing(const uint16_t* in, const uint16_t* out, int rows) {
  const hn::CappedTag<uint16_t, kBinRun> d;
  uint64_t all = 0;
  for (int y = 0; y < rows; y += int(hn::Lanes(d))) {
    uint16_t bits[4] = {};
    hn::StoreMaskBits(d, hn::Ne(hn::LoadU(d, in + y), hn::LoadU(d, out + y)),
                      reinterpret_cast<uint8_t*>(bits));
    all |= uint64_t(bits[0]) << y;
  }
  return all & (~uint64_t{0} >> (64 - rows));
}

// By plain loads: gather instructions are slower on most processors.
template <class Tag, class Count>
HWY_INLINE hn::Vec<Tag> look_up(Tag d, const int64_t* table, const Count* indices) {
  auto values = hn::Set(d, table[indices[0]]);
  for (size_t lane = 1; lane < hn::MaxLanes(Tag()); ++lane)
    values = hn::IfThenElse(hn::FirstN(d, lane), values, hn::Set(d, table[indices[lane]]));
  return values;
}

// Count holds twice a window's pairs, and Square twice their square.
template <class Count, class Square>
class Slider {
 public:
  Slider(const HistogramJob& job, HistogramMemory& memory)
      : job_(job),
        bin_count_(bin_count(job.sums.histogram, job.plan.recipe.levels)),
        diagonal_(diagonal_bins(job.sums.histogram, job.plan.recipe.levels)),
        span_(job.band.extent().rows - 1 + job.window.anchors.rows),
        members_(span_),
        touched_(bin_count_ + 1),
        stamps_(bin_count_),
        in_(round_up(span_, kBinRun)),
        out_(in_.size()) {
    const size_t nodes = job.sums.peak == kNoSum ? 0 : 2 * size_t(bin_count_);
    bins_ = static_cast<Bin*>(memory.zeroed(bin_count_ * sizeof(Bin) + nodes * sizeof(Counts)));
    peaks_ = reinterpret_cast<Counts*>(bins_ + bin_count_);
    for (int lane = 0; lane < job.band.rows; ++lane) {
      for (int y = 0; y < job.window.anchors.rows; ++y) members_[lane * job.band.step + y].lane[lane] = 1;
    }
  }

  void run(BandSums out) {
    const int box = job_.window.anchors.cols, columns = job_.band.extent().cols - 1 + box;
    stamps_[0] = stamp_;
    int sample = 0;
    for (int x = 0; x < columns + box; ++x) {
      if (x + kAhead < columns) prefetch(x + kAhead);
      replace_column(x < columns ? x : kNoColumn, x >= box ? x - box : kNoColumn);
      if (sample < job_.band.cols && x == sample * job_.band.step + box - 1) {
        settle();
        store(out, sample++);
      }
    }
    settle();
  }

 private:
  static constexpr int kNoColumn = -1, kAhead = 4;
  using Tag = hn::CappedTag<Count, kBandRows>;
  static constexpr int kLanes = hn::MaxLanes(Tag());

  struct alignas(sizeof(Count) * kBandRows) Counts {
    Count lane[kBandRows];
  };
  // `counted` and `bits` are what the running sums hold for this bin.
  struct Bin {
    Counts now, counted;
    int64_t bits[kBandRows];
  };

  // Columns lie too far apart for the processor to foresee.
  HWY_INLINE void prefetch(int column) const {
    const Level* top = job_.plane.down_from(job_.band.x + job_.window.anchors.x + column,
                                            job_.band.y + job_.window.anchors.y);
    for (int y = 0; y < span_ + 32; y += 32) __builtin_prefetch(top + y);
  }

  void bin_column(int column, bool swapped, std::vector<uint16_t>& bins) const {
    if (column == kNoColumn) return void(std::ranges::fill(bins, 0));
    const int x = job_.band.x + job_.window.anchors.x + column, y = job_.band.y + job_.window.anchors.y;
    const Level* a = job_.plane.down_from(x, y);
    const Level* b = job_.plane.down_from(x + job_.window.offset.dx, y + job_.window.offset.dy);
    find_bins_(swapped ? b : a, swapped ? a : b, job_.plan.recipe.levels, span_, bins.data());
  }

  void replace_column(int entering, int leaving) {
    for (int end = 0; end < entries_per_pair(job_.sums.histogram); ++end) {
      bin_column(entering, end, in_);
      bin_column(leaving, end, out_);
      for (int top = 0; top < span_; top += 64) replace_pairs(top, lesser(64, span_ - top));
    }
  }

  HWY_INLINE void replace_pairs(int top, int rows) {
    const Tag d;
    const uint16_t *in = &in_[top], *out = &out_[top];
    const Counts* members = &members_[top];
    Bin* const bins = bins_;
    uint32_t* const stamps = stamps_.data();
    const uint32_t stamp = stamp_;
    uint32_t* touched = touched_.data() + touched_count_;
    for (uint64_t changed = differing(in, out, rows); changed; changed &= changed - 1) {
      const int y = std::countr_zero(changed);
      const size_t gains = in[y], loses = out[y];
      for (int lane = 0; lane < kBandRows; lane += kLanes) {
        const auto member = hn::Load(d, members[y].lane + lane);
        Count *more = bins[gains].now.lane + lane, *fewer = bins[loses].now.lane + lane;
        hn::Store(hn::Load(d, more) + member, d, more);
        hn::Store(hn::Load(d, fewer) - member, d, fewer);
      }
      // Lists each bin once, without a branch to mispredict.
      for (const size_t index : {gains, loses}) {
        *touched = index;
        touched += stamps[index] != stamp;
        stamps[index] = stamp;
      }
    }
    touched_count_ = touched - touched_.data();
  }

  // Brings the running sums up to date with the bins that were touched.
  void settle() {
    const std::span touched(touched_.data(), touched_count_);
    if (job_.sums.bits != kNoSum) settle_bits(touched);
    if (job_.sums.squares != kNoSum) settle_squares(touched);
    if (job_.sums.peak != kNoSum) settle_peaks(touched);
    touched_count_ = 0;
    stamps_[0] = ++stamp_;  // the invalid pairs are in no sum
  }

  void settle_bits(std::span<const uint32_t> touched) {
    const int64_t* table = job_.plan.count_bits.data();
    const hn::CappedTag<int64_t, 8> d;
    constexpr int kWide = hn::MaxLanes(d);
    hn::Vec<decltype(d)> totals[kBandRows / kWide];
    for (int v = 0; v < kBandRows / kWide; ++v) totals[v] = hn::LoadU(d, bits_ + v * kWide);
    for (const uint32_t index : touched) {
      Bin& bin = bins_[index];
      HWY_UNROLL(16)
      for (int v = 0; v < kBandRows / kWide; ++v) {
        const auto bits = look_up(d, table, bin.now.lane + v * kWide);
        totals[v] = totals[v] + (bits - hn::Load(d, bin.bits + v * kWide));
        hn::Store(bits, d, bin.bits + v * kWide);
      }
    }
    for (int v = 0; v < kBandRows / kWide; ++v) hn::StoreU(totals[v], d, bits_ + v * kWide);
  }

  void settle_squares(std::span<const uint32_t> touched) {
    for (const uint32_t index : touched) {
      Bin& bin = bins_[index];
      const int doubled = int(index) <= diagonal_;
#pragma omp simd
      for (int lane = 0; lane < kBandRows; ++lane) {
        const Square now = bin.now.lane[lane], counted = bin.counted.lane[lane];
        squares_[lane] += ((now - counted) * (now + counted)) << doubled;
      }
      bin.counted = bin.now;
    }
  }

  // A tournament tree: node n holds the larger of nodes 2n and 2n + 1, and the bins are its leaves.
  void settle_peaks(std::span<const uint32_t> touched) {
    const Tag d;
    for (const uint32_t index : touched) {
      for (int lane = 0; lane < kBandRows; lane += kLanes) {
        auto peak = hn::Load(d, bins_[index].now.lane + lane);
        if (int(index) <= diagonal_) peak = peak + peak;
        for (size_t node = bin_count_ + index; node > 0; node /= 2) {
          hn::Store(peak, d, peaks_[node].lane + lane);
          peak = hn::Max(peak, hn::Load(d, peaks_[node ^ 1].lane + lane));
        }
      }
    }
  }

  void store(BandSums out, int sample) const {
    const auto put = [&](Sum sum, auto value) {
      if (sum == kNoSum) return;
      double* column = out.row(sum, 0) + sample;
      for (int lane = 0; lane < kBandRows; ++lane) column[lane * out.pitch] = double(value(lane));
    };
    const int64_t* table = job_.plan.count_bits.data();
    put(job_.sums.squares, [&](int lane) { return int64_t(squares_[lane]); });
    put(job_.sums.peak, [&](int lane) { return peaks_[1].lane[lane]; });
    // Every valid entry replaced an invalid one, so bin 0 counts them, downwards.
    put(job_.sums.bits,
        [&](int lane) { return double(table[Count(-bins_[0].now.lane[lane])] - bits_[lane]) / kBitsUnit; });
  }

  const HistogramJob& job_;
  const decltype(bin_finder({})) find_bins_ = bin_finder(job_.sums.histogram);
  const int bin_count_, diagonal_;
  const int span_;               // rows of pairs under the band's windows
  std::vector<Counts> members_;  // for each of those rows, 1 in the lanes whose window holds it
  std::vector<uint32_t> touched_, stamps_;
  size_t touched_count_ = 0;
  uint32_t stamp_ = 1;  // marks the bins in touched_
  std::vector<uint16_t> in_, out_;
  Bin* bins_;
  Counts* peaks_;
  int64_t bits_[kBandRows] = {};
  Square squares_[kBandRows] = {};
};

void slide(const HistogramJob& job, HistogramMemory& memory, BandSums out) {
  if (fits_short_counts(job.window.anchors)) return Slider<uint16_t, uint32_t>(job, memory).run(out);
  Slider<uint32_t, uint64_t>(job, memory).run(out);
}

}  // namespace nephos::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nephos::cpu {

HWY_EXPORT(slide);

void* HistogramMemory::zeroed(size_t bytes) {
  if (bytes > size_) {
    memory_ = hwy::AllocateAligned<uint8_t>(bytes);
    if (!memory_) throw std::bad_alloc();
    std::memset(memory_.get(), 0, bytes);
    size_ = bytes;
  }
  return memory_.get();
}

void slide_histogram(const HistogramJob& job, HistogramMemory& memory, BandSums out) {
  HWY_DYNAMIC_DISPATCH(slide)(job, memory, out);
}

}  // namespace nephos::cpu
#endif
