// A pattern's gap to a box of pixels is the least squared distance that any of them can have to it, so 2^−gap
// bounds its kernel for all of them. Compiled once for each target.
#if defined(NEPHOS_PNN_SHORTLIST_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NEPHOS_PNN_SHORTLIST_INL
#undef NEPHOS_PNN_SHORTLIST_INL
#else
#define NEPHOS_PNN_SHORTLIST_INL
#endif

#include "core/pnn/cpu/kernels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nephos::cpu::HWY_NAMESPACE {

// hn::Compress(). Without AVX-512, Highway 1.0 has GCC copy its table of permutations at every call.
HWY_INLINE hn::Vec<BitsTag> compress(hn::Vec<BitsTag> values, hn::Mask<BitsTag> wanted) {
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4 || HWY_TARGET == HWY_SSSE3
  alignas(32) static constexpr auto kOrders = [] {
    std::array<std::array<int32_t, kLanes>, 1 << kLanes> orders{};
    for (int mask = 0; mask < 1 << kLanes; ++mask) {
      for (int lane = 0, count = 0; lane < kLanes; ++lane) {
        if (mask >> lane & 1) orders[mask][count++] = lane;
      }
    }
    return orders;
  }();
  uint8_t mask[8];
  hn::StoreMaskBits(BitsTag(), wanted, mask);
  return hn::TableLookupLanes(values, hn::SetTableIndices(BitsTag(), kOrders[mask[0]].data()));
#else
  return hn::Compress(values, wanted);
#endif
}

// The gaps between one box and a shortlist's patterns, without their classes' bias.
class Gaps {
 public:
  // `box` is a low and a high value for each dimension. `buffer` has room for a block more than the list.
  Gaps(const Shortlist& list, std::span<const float> box, float* buffer) : list_(list), gaps_(buffer) {
    constexpr int kTogether = lesser(Shortlist::kBlock / kLanes, 8);
    const ptrdiff_t dimensions = std::ssize(box) / 2, count = list.size();
    for (ptrdiff_t first = 0; first < count; first += ptrdiff_t(kTogether) * kLanes) {
      const ptrdiff_t in_block = first % Shortlist::kBlock;
      const float* coordinates = &list.coordinates[(first - in_block) * dimensions + in_block];
      Vector sums[kTogether];
      for (Vector& sum : sums) sum = all(0);
      for (ptrdiff_t d = 0; d < dimensions; ++d) {
        const Vector low = all(box[2 * d]), high = all(box[2 * d + 1]);
        for (ptrdiff_t v = 0; v < kTogether; ++v) {
          const Vector pattern = hn::LoadU(Tag(), coordinates + d * Shortlist::kBlock + v * kLanes);
          const Vector outside = pattern - hn::Min(hn::Max(pattern, low), high);
          sums[v] = hn::MulAdd(outside, outside, sums[v]);
        }
      }
      for (ptrdiff_t v = 0; v < kTogether; ++v) hn::StoreU(sums[v], Tag(), buffer + first + v * kLanes);
    }
  }

  HWY_INLINE float smallest(Shortlist::Segment segment) const {
    Vector least = all(kFar);
    for_each_vector(segment, [&](int /*p*/, Vector gap) HWY_ATTR { least = hn::Min(least, gap); });
    return hn::GetLane(hn::MinOfLanes(Tag(), least));
  }

  // A bound on the score of the patterns whose gap is at least `from`, without their bias.
  HWY_INLINE float score_from(Shortlist::Segment segment, float from) const {
    Vector sum = all(0);
    for_each_vector(segment, [&](int /*p*/, Vector gap) HWY_ATTR {
      sum = sum + hn::IfThenElseZero(hn::And(gap >= all(from), gap < all(kFar)), exp2_above(all(from) - gap));
    });
    const float total = hn::GetLane(hn::SumOfLanes(Tag(), sum));
    // The 2% covers the rounding of that sum.
    return total > 0 ? bounds::log2_above(total * 1.02F) - from : bounds::kNothing;
  }

  // Copies the patterns whose gap is in [from, to), and up to a vector more; returns how many.
  HWY_INLINE size_t copy(Shortlist::Segment segment, float from, float to, uint32_t* out) const {
    const BitsTag d;
    const uint32_t* const patterns = list_.patterns.data();
    size_t count = 0;
    for_each_vector(segment, [&](int p, Vector gap) HWY_ATTR {
      const auto wanted = hn::RebindMask(d, hn::And(gap >= all(from), gap < all(to)));
      hn::StoreU(compress(hn::LoadU(d, patterns + p), wanted), d, out + count);
      count += hn::CountTrue(d, wanted);
    });
    return count;
  }

  static constexpr float kFar = 1e29F;  // beyond every gap

 private:
  // The last vector is filled up with kFar.
  template <class Visit>
  HWY_INLINE void for_each_vector(Shortlist::Segment segment, Visit visit) const {
    const float* const gaps = gaps_;
    int p = segment.first;
    for (; p + kLanes < segment.end; p += kLanes) visit(p, hn::LoadU(Tag(), gaps + p));
    visit(p, hn::IfThenElse(hn::FirstN(Tag(), segment.end - p), hn::LoadU(Tag(), gaps + p), all(kFar)));
  }

  const Shortlist& list_;
  const float* gaps_;
};

// Keeps the patterns of `wide` that come within `margin` bits of the score `expected` somewhere in the box.
// The bound on the others is for all classes together if `posteriors` are wanted, and otherwise for any one.
inline void narrow(const Network& network, const Shortlist& wide, std::span<const float> box, float expected,
                   float margin, bool posteriors, float* buffer, Shortlist& kept) {
  const Gaps gaps(wide, box, buffer);
  float nearest = Gaps::kFar;
  for (const auto& segment : wide.segments) {
    nearest = lesser(nearest, gaps.smallest(segment) + network.bias[segment.class_index]);
  }
  const float cut = greater(-expected, nearest * 1.001F) + margin;

  kept.segments.clear();
  kept.patterns.resize(network.patterns + Shortlist::kBlock);
  float dropped = bounds::kNothing;
  int count = 0;
  for (const auto& segment : wide.segments) {
    const float bias = network.bias[segment.class_index], rest = gaps.score_from(segment, cut - bias) - bias;
    dropped = posteriors ? bounds::add_scores(dropped, rest) : greater(dropped, rest);
    const int first = count;
    count += int(gaps.copy(segment, 0, cut - bias, &kept.patterns[count]));
    if (count > first) kept.segments.push_back({segment.class_index, first, count});
  }
  kept.dropped = bounds::add_scores(wide.dropped, dropped);
  kept.lay_out(network);
}

}  // namespace nephos::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
