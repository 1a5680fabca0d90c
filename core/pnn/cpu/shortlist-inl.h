// A pattern's gap to a box of pixels is the least squared distance that any of them can have to it, plus its
// bias, so 2^−gap bounds its kernel for all of them. Compiled once for each target.
#if defined(NEPHOS_PNN_SHORTLIST_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NEPHOS_PNN_SHORTLIST_INL
#undef NEPHOS_PNN_SHORTLIST_INL
#else
#define NEPHOS_PNN_SHORTLIST_INL
#endif

#include "core/pnn/cpu/kernels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nephos::cpu::HWY_NAMESPACE {

// The gaps between a shortlist's patterns and the box around some pixels.
class Gaps {
 public:
  // `buffer` has room for the list's table.
  Gaps(const Shortlist& list, const Table& pixels, float* buffer) : list_(list), gaps_(buffer) {
    const int dimensions = list.dimensions();
    std::array<float, kMaxModelFeatures> lows, highs;  // NOLINT(*-member-init): filled at once
    for (int d = 0; d < dimensions; ++d) {
      Vector low = all(INFINITY), high = all(-INFINITY);
      for (size_t leaf = 0; leaf < pixels.rows(); leaf += kWidth) {
        for (size_t i = 0; i < kWidth; i += kLanes) {
          const Vector values = load(pixels.column(d) + leaf + i);
          low = hn::Min(low, values), high = hn::Max(high, values);
        }
      }
      lows[d] = least_of(low), highs[d] = most_of(high);
      squared_diagonal_ += (highs[d] - lows[d]) * (highs[d] - lows[d]);
    }

    constexpr size_t kVectors = 4;
    const size_t rows = list.table.rows(), pitch = list.table.pitch();
    const float* const patterns = list.table.column(0);
    Vector nearest = all(Shortlist::kFar);
    for (size_t first = 0; first < rows; first += kVectors * kLanes) {
      Vector sums[kVectors];
      for (size_t v = 0; v < kVectors; ++v)
        sums[v] = load(patterns + dimensions * pitch + first + v * kLanes);
      for (int d = 0; d < dimensions; ++d) {
        for (size_t v = 0; v < kVectors; ++v) {
          const Vector pattern = load(patterns + d * pitch + first + v * kLanes);
          const Vector outside = pattern - hn::Clamp(pattern, all(lows[d]), all(highs[d]));
          sums[v] = hn::MulAdd(outside, outside, sums[v]);
        }
      }
      for (size_t v = 0; v < kVectors; ++v) {
        store(sums[v], buffer + first + v * kLanes);
        nearest = hn::Min(nearest, sums[v]);
      }
    }
    nearest_ = least_of(nearest);
  }

  float nearest() const { return nearest_; }
  // The most by which a pixel's squared distance to a pattern under `cut` exceeds the least gap. The
  // thousandth covers rounding.
  float spread(float cut) const {
    return 1.001F * (cut + squared_diagonal_ + 2 * std::sqrt(cut * squared_diagonal_)) - nearest_;
  }

  // A bound on the score of the patterns whose gap is at least `from`.
  HWY_INLINE float score_from(Shortlist::Segment segment, float from) const {
    Vector sum = all(0);
    for (size_t row = segment.first; row < segment.end; row += kLanes) {
      const Vector gap = load(gaps_ + row);
      sum = sum + hn::IfThenElseZero(gap >= all(from), exp2_above(all(from) - gap));
    }
    // The 2% covers the rounding of that sum.
    return bounds::log2_above(sum_of(sum) * 1.02F) - from;
  }

  // Copies the indices of the patterns whose gap is in [from, to), and up to a vector more; returns how many.
  HWY_INLINE size_t copy_indices(Shortlist::Segment segment, float from, float to, int32_t* out) const {
    const float *const indices = list_.table.column(list_.dimensions() + 1), *const gaps = gaps_;
    size_t count = 0;
    for (size_t row = segment.first; row < segment.end; row += kLanes) {
      const Mask wanted = hn::And(load(gaps + row) >= all(from), load(gaps + row) < all(to));
      hn::StoreU(hn::BitCast(IntTag(), hn::TableLookupLanes(load(indices + row), wanted_first(wanted))),
                 IntTag(), out + count);
      count += hn::CountTrue(Tag(), wanted);
    }
    return count;
  }

  // Keeps the patterns whose gap is under `cut`, of the classes whose score may reach `least_score`.
  void narrow(float cut, float least_score, bool posteriors, Shortlist& kept) const {
    const float* const gaps = gaps_;
    size_t count = 0;
    for (size_t row = 0; row < list_.rows(); row += kLanes)
      count += hn::CountTrue(Tag(), load(gaps + row) < all(cut));
    kept.table.reset(list_.table.columns(), count + list_.segments.size() * Table::kBlock + kWidth);
    kept.segments.clear();
    kept.wider = &list_;

    LeftOut left_out;
    for (const Shortlist::Segment& segment : list_.segments) {
      const float score = posteriors ? INFINITY : score_from(segment, nearest_);
      Appender appender(list_.table, kept.table, kept.rows());
      for (size_t row = segment.first; score >= least_score && row < segment.end; row += kLanes)
        appender.append(row, load(gaps + row) < all(cut));
      const bool listed = appender.rows() > kept.rows();
      if (listed) kept.end_segment(segment.class_index, appender.rows());
      if (posteriors) {
        left_out.trimmed = bounds::add_scores(left_out.trimmed, score_from(segment, cut));
      } else if (listed) {
        left_out.trimmed = greater(left_out.trimmed, score_from(segment, cut));
      } else {
        left_out.absent = greater(left_out.absent, score < least_score ? score : score_from(segment, cut));
      }
    }
    kept.finish();
    const LeftOut& before = list_.left_out;
    kept.left_out = {bounds::add_scores(before.trimmed, left_out.trimmed),
                     posteriors
                         ? bounds::kNothing
                         : greater(before.absent, bounds::add_scores(before.trimmed, left_out.absent))};
  }

 private:
  const Shortlist& list_;
  const float* gaps_;
  float nearest_, squared_diagonal_ = 0;
};

}  // namespace nephos::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
