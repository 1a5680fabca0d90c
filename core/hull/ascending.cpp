#include "core/hull/ascending.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/hull/ascending.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace nephos::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kFewPoints = 128;

void insertion_sort(Point* points, size_t count) {
  for (size_t i = 1; i < count; ++i) {
    const Point point = points[i];
    size_t to = i;
    for (; to > 0 && point < points[to - 1]; --to) points[to] = points[to - 1];
    points[to] = point;
  }
}

// Counting the points to the left of each takes no branch that depends on them, which leaves the insertion
// sort only the near ties in x. Of at most kFewPoints.
void sort_by_counting(const Point* points, Point* sorted, size_t count) {
  const hn::CappedTag<int32_t, 16> d;
  constexpr size_t kLanes = hn::MaxLanes(d);
  alignas(64) std::array<int32_t, kFewPoints> keys,
      ranks;  // NOLINT(*-member-init): filled before they are read
  for (size_t i = 0; i < count; ++i) {
    // Floats order like their bits, once the negative ones are mirrored. The index makes the keys distinct.
    const auto bits = std::bit_cast<int32_t>(float(points[i].x - points[0].x));
    keys[i] = ((bits ^ (bits >> 31 & INT32_MAX)) & -int32_t{kFewPoints}) | int32_t(i);
  }
  for (size_t first = 0; first < count; first += kLanes) {
    const auto own = hn::MaskedLoad(hn::FirstN(d, lesser(count - first, kLanes)), d, &keys[first]);
    auto rank = hn::Zero(d);
    for (size_t i = 0; i < count; ++i) rank = rank - hn::VecFromMask(d, hn::Set(d, keys[i]) < own);
    hn::StoreU(rank, d, &ranks[first]);
  }
  for (size_t i = 0; i < count; ++i) sorted[ranks[i]] = points[i];
  insertion_sort(sorted, count);
}

void sort_by_buckets(Point* points, Point* sorted, size_t count, int depth) {
  constexpr size_t kMaxBuckets = 1024, kSmallBucket = 12;
  if (count <= kFewPoints) return sort_by_counting(points, sorted, count);
  double low = INFINITY, high = -INFINITY;
  for (size_t i = 0; i < count; ++i) low = lesser(low, points[i].x), high = greater(high, points[i].x);
  const size_t buckets = lesser(2 * count, kMaxBuckets);
  const double scale = double(buckets - 1) / (high - low);
  if (depth == 0 || !std::isnormal(scale)) {
    std::sort(sorted, std::copy_n(points, count, sorted));
    return;
  }

  const auto bucket_of = [=](Point point) { return int((point.x - low) * scale); };
  std::array<size_t, kMaxBuckets + 1> ends;  // NOLINT(*-member-init): only the part in use is cleared
  std::fill_n(ends.begin(), buckets + 1, 0);
  for (size_t i = 0; i < count; ++i) ++ends[bucket_of(points[i]) + 1];
  for (size_t bucket = 0; bucket < buckets; ++bucket) ends[bucket + 1] += ends[bucket];
  for (size_t i = 0; i < count; ++i) sorted[ends[bucket_of(points[i])]++] = points[i];

  // A stretch of small buckets is nearly in order already.
  size_t done = 0;
  for (size_t bucket = 0, first = 0; bucket <= buckets; first = ends[bucket++]) {
    if (bucket < buckets && ends[bucket] - first <= kSmallBucket) continue;
    insertion_sort(sorted + done, first - done);
    done = ends[bucket];
    if (bucket == buckets) break;
    std::copy(sorted + first, sorted + done, points + first);
    sort_by_buckets(points + first, sorted + first, done - first, depth - 1);
  }
}

}  // namespace

void sort_points(Point* points, Point* sorted, size_t count) { sort_by_buckets(points, sorted, count, 6); }

}  // namespace nephos::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nephos {

HWY_EXPORT(sort_points);

void sort_ascending(Point* points, Point* sorted, size_t count) {
  HWY_DYNAMIC_DISPATCH(sort_points)(points, sorted, count);
}

}  // namespace nephos
#endif
