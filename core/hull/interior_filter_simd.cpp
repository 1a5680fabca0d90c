// The filter's pass over the points.
#include <array>
#include <bit>

#include "core/hull/interior_filter.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/hull/interior_filter_simd.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace nephos::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kBatch = 64;
constexpr size_t kAhead = 4 * kBatch;  // a batch reads in a burst, and would leave the memory idle after it

// A bit for each of kBatch points that survives. Copying the slabs is faster than gathering them.
HWY_INLINE uint64_t filter_batch(const InteriorFilterView filter, const Point* points) {
  std::array<int, kBatch> indices;                     // NOLINT(*-member-init): filled at once
  std::array<double, kBatch> heights;                  // NOLINT(*-member-init)
  std::array<InteriorFilterView::Slab, kBatch> slabs;  // NOLINT(*-member-init)
  const hn::CappedTag<double, 8> tag;
  const hn::Rebind<int32_t, decltype(tag)> index_tag;
  const auto origin = hn::Set(tag, filter.origin), scale = hn::Set(tag, filter.scale),
             last = hn::Set(tag, filter.last);
  for (size_t i = 0; i < kBatch; i += hn::Lanes(tag)) {  // slab_of(), which compilers vectorise poorly
    hn::Vec<decltype(tag)> x, y;
    hn::LoadInterleaved2(tag, &points[i].x, x, y);
    hn::StoreU(hn::DemoteTo(index_tag, hn::Min(hn::Max((x - origin) * scale, hn::Zero(tag)), last)),
               index_tag, &indices[i]);
    hn::StoreU(y, tag, &heights[i]);
  }
#pragma GCC unroll 8
  for (size_t i = 0; i < kBatch; ++i) slabs[i] = filter.slabs[indices[i]];

  uint64_t inside = 0;
#pragma GCC unroll 32
  for (size_t i = 0; i < kBatch; i += hn::Lanes(tag)) {
    hn::Vec<decltype(tag)> low, high, y = hn::LoadU(tag, &heights[i]);
    hn::LoadInterleaved2(tag, &slabs[i].low, low, high);
    std::array<uint8_t, 8> bits{};
    hn::StoreMaskBits(tag, hn::And(low < y, y < high), bits.data());
    inside |= uint64_t{bits[0]} << i;
  }
  return ~inside;
}

void survivors(const InteriorFilterView filter, std::span<const Point> points, std::vector<Point>& kept) {
  size_t first = 0;
  for (; first + kBatch <= points.size(); first += kBatch) {
    for (size_t i = first + kAhead; i < lesser(first + kAhead + kBatch, points.size()); i += 4)
      __builtin_prefetch(&points[i]);
    for (uint64_t bits = filter_batch(filter, &points[first]); bits != 0; bits &= bits - 1)
      kept.push_back(points[first + std::countr_zero(bits)]);
  }
  kept.insert(kept.end(), points.begin() + ptrdiff_t(first), points.end());
}

}  // namespace nephos::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nephos {

HWY_EXPORT(survivors);

std::vector<Point> InteriorFilter::survivors(std::span<const Point> points) const {
  std::vector<Point> kept;
  kept.reserve(lesser<size_t>(points.size() / 4, 4096));
  HWY_DYNAMIC_DISPATCH(survivors)(view(slabs_.data()), points, kept);
  return kept;
}

}  // namespace nephos
#endif
