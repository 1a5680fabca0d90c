// Points in SIMD lanes. Compiled once for each target.
#if defined(NEPHOS_HULL_POINTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NEPHOS_HULL_POINTS_INL
#undef NEPHOS_HULL_POINTS_INL
#else
#define NEPHOS_HULL_POINTS_INL
#endif

#include <array>
#include <bit>

#include <hwy/highway.h>

#include "core/hull/orientation.h"

HWY_BEFORE_NAMESPACE();
namespace nephos::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<double, 8> kTag;
constexpr size_t kLanes = hn::MaxLanes(kTag);
using Values = hn::Vec<decltype(kTag)>;
using Choice = hn::Mask<decltype(kTag)>;

HWY_INLINE Values all(double value) { return hn::Set(kTag, value); }
HWY_INLINE double most_of(Values values) { return hn::GetLane(hn::MaxOfLanes(kTag, values)); }
HWY_INLINE double least_of(Values values) { return hn::GetLane(hn::MinOfLanes(kTag, values)); }

HWY_INLINE unsigned bits_of(Choice choice) {
  std::array<uint8_t, 8> bits{};
  hn::StoreMaskBits(kTag, choice, bits.data());
  return bits[0];
}

struct Points {
  Values x, y;

  HWY_INLINE static Points at(const Point* first) {
    Points loaded;  // NOLINT(*-member-init): filled at once
    hn::LoadInterleaved2(kTag, &first->x, loaded.x, loaded.y);
    return loaded;
  }
  HWY_INLINE static Points of(Point point) { return {all(point.x), all(point.y)}; }
  HWY_INLINE Points where(Choice choice, Points otherwise) const {
    return {hn::IfThenElse(choice, x, otherwise.x), hn::IfThenElse(choice, y, otherwise.y)};
  }
};

// The last vector of a list that has no room beyond it overlaps the one before.
HWY_INLINE size_t start_of(size_t first, size_t count) { return lesser(first, count - kLanes); }

// Copies those of a vector of points whose bits are set, times kSign, and returns how many. It overwrites up
// to a vector of points, and `to` may be at or before `from`.
template <int kSign = 1>
HWY_INLINE size_t copy_chosen(const Point* from, unsigned chosen, Point* to) {
  chosen &= (1U << kLanes) - 1;
#if HWY_TARGET <= HWY_AVX3
  // As words: for doubles, Highway 1.0's Compress() copies a table at each call.
  const hn::Repartition<uint32_t, decltype(kTag)> words;
  const auto point_of_word = hn::Set(words, 1) << hn::ShiftRight<2>(hn::Iota(words, 0));
  for (size_t half = 0; half < kLanes; half += kLanes / 2) {
    const Values points = hn::LoadU(kTag, &from[half].x);
    const auto wanted = hn::TestBit(hn::Set(words, chosen >> half), point_of_word);
    const auto packed = hn::Compress(hn::BitCast(words, kSign < 0 ? hn::Neg(points) : points), wanted);
    hn::StoreU(hn::BitCast(kTag, packed), kTag, &to[std::popcount(chosen & ((1U << half) - 1))].x);
  }
#else
#pragma GCC unroll 8
  for (size_t lane = 0; lane < kLanes; ++lane)
    *to = kSign < 0 ? -from[lane] : from[lane], to += chosen >> lane & 1;
#endif
  return std::popcount(chosen);
}

}  // namespace nephos::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
