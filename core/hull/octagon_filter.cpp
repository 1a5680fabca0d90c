#include "core/hull/octagon_filter.h"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/hull/octagon_filter.cpp"
#include <hwy/foreach_target.h>

#include "core/hull/points-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nephos::HWY_NAMESPACE {

template <class Visit>
HWY_INLINE void for_each_vector(std::span<const Point> points, Visit visit) {
  for (size_t i = 0; i < points.size(); i += kLanes) {
    const size_t first = start_of(i, points.size());
    visit(first, Points::at(&points[first]), ~0U << (i - first));  // a bit for each lane that is new
  }
}

// A point's index rides in the low bits of a value, so that the least value names its point.
HWY_INLINE Values tagged(Values values, size_t first) {
  const hn::RebindToUnsigned<decltype(kTag)> bits;
  return hn::Or(hn::AndNot(hn::BitCast(kTag, hn::Set(bits, kOctagonMost - 1)), values),
                hn::BitCast(kTag, hn::Iota(bits, 0) + hn::Set(bits, first)));
}
HWY_INLINE size_t index_of(double tagged) { return std::bit_cast<uint64_t>(tagged) % kOctagonMost; }

// A path through some of the points, from west to east. One of its edges passes under any point between its
// ends, so a point to the left of them all is not on the lower chain, however well the corners were chosen.
template <size_t kEdges>
class Path {
 public:
  // `error` bounds that of an area.
  HWY_INLINE Path(const std::array<Point, kEdges + 1>& corners, double error)
      : corners_(corners), error_(error) {
    for (size_t k = 0; k < kEdges; ++k) {
      const Point a = corners[k], b = corners[k + 1];
      along_[k] = {b.x - a.x, b.y - a.y};
      least_[k] =
          along_[k].x * (a.y - corners[0].y) - along_[k].y * (a.x - corners[0].x) + (a == b ? -1 : error);
    }
  }

  // Copies the points, times kSign, that are not surely above it, and returns how many.
  template <int kSign>
  HWY_INLINE size_t filter(std::span<const Point> points, Point* out) const {
    size_t count = 0;
    for_each_vector(points, [&](size_t first, Points some, unsigned fresh) HWY_ATTR {
      if (kSign < 0) some = {hn::Neg(some.x), hn::Neg(some.y)};
      Choice above = hn::And(some.x > all(corners_.front().x), some.x < all(corners_.back().x));
#pragma GCC unroll 16
      for (size_t k = 0; k < kEdges; ++k) above = hn::And(above, area(k, some) > all(least_[k]));
      count += copy_chosen<kSign>(&points[first], ~bits_of(above) & fresh, out + count);
    });
    return count;
  }

  // While filter() leaves many `points`, as along a polygon's ring, bends each edge to its farthest point and
  // filters again. `spare` has as much room.
  HWY_INLINE size_t refine(Point* points, size_t count, Point* spare) const {
    if constexpr (kEdges < 16) {
      if (count <= 6 * kEdges) return count;
      std::copy_n(points, count, spare);
      const Path<2 * kEdges> finer(bent({spare, count}), error_);
      const size_t fewer = finer.template filter<1>({spare, count}, points);
      return 4 * fewer > 3 * count ? fewer : finer.refine(points, fewer, spare);
    }
    return count;
  }

 private:
  // Twice that between an edge and the points, plus a constant.
  HWY_INLINE Values area(size_t k, Points some) const {
    return hn::MulSub(all(along_[k].x), some.y - all(corners_[0].y),
                      all(along_[k].y) * (some.x - all(corners_[0].x)));
  }

  HWY_INLINE std::array<Point, 2 * kEdges + 1> bent(std::span<const Point> points) const {
    Values lowest[kEdges];
#pragma GCC unroll 16
    for (Values& each : lowest) each = all(INFINITY);
    for_each_vector(points, [&](size_t first, Points some, unsigned /*fresh*/) HWY_ATTR {
#pragma GCC unroll 16
      for (size_t k = 0; k < kEdges; ++k) lowest[k] = hn::Min(lowest[k], tagged(area(k, some), first));
    });
    std::array<Point, 2 * kEdges + 1> corners;  // NOLINT(*-member-init): filled at once
#pragma GCC unroll 16
    for (size_t k = 0; k < kEdges; ++k) {
      corners[2 * k] = corners_[k];
      corners[2 * k + 1] =
          *(corners_[k] == corners_[k + 1] ? &corners_[k] : &points[index_of(least_of(lowest[k]))]);
    }
    corners.back() = corners_.back();
    return corners;
  }

  std::array<Point, kEdges + 1> corners_;
  std::array<Point, kEdges> along_;
  std::array<double, kEdges> least_;  // area() of a point that is surely to the left
  double error_;
};

std::array<size_t, 2> filter_octagon(std::span<const Point> points, Point* lower, Point* upper,
                                     Point* spare) {
  static_assert(kLanes <= kOctagonLeast);
  Points low = Points::of(points[0]), high = low;
  for_each_vector(points, [&](size_t /*first*/, Points some, unsigned /*fresh*/) HWY_ATTR {
    low = {hn::Min(low.x, some.x), hn::Min(low.y, some.y)},
    high = {hn::Max(high.x, some.x), hn::Max(high.y, some.y)};
  });
  const Point origin{least_of(low.x), least_of(low.y)},
      size{most_of(high.x) - origin.x, most_of(high.y) - origin.y};
  // An area is the sum of four products that are no larger than the box, each after a few roundings.
  const double box = size.x * size.y, error = box < 1e300 ? 1e-14 * box + 1e-300 : INFINITY;

  // Towards the east, north-east, north and north-west of the box. The constants keep the values from 0.
  Values least[4]{all(8), all(8), all(8), all(8)}, most[4]{all(0), all(0), all(0), all(0)};
  for_each_vector(points, [&](size_t first, Points some, unsigned /*fresh*/) HWY_ATTR {
    // Groups follow one another, and the first pass over the next would wait for memory.
    for (const size_t ahead : {0, 4}) __builtin_prefetch(points.data() + points.size() + first + ahead);
    const Values x = (some.x - all(origin.x)) * all(1 / size.x),
                 y = hn::MulAdd(some.y - all(origin.y), all(1 / size.y), all(2));
    const Values distances[4]{x + all(2), y + x, y, y - x};
#pragma GCC unroll 4
    for (size_t k = 0; k < 4; ++k)
      least[k] = hn::Min(least[k], tagged(distances[k], first)),
      most[k] = hn::Max(most[k], tagged(distances[k], first));
  });
  std::array<Point, 5> south, north;  // NOLINT(*-member-init): filled at once
#pragma GCC unroll 4
  for (size_t k = 0; k < 4; ++k)
    south[k] = points[index_of(least_of(least[k]))], north[k] = -points[index_of(most_of(most[k]))];
  south.back() = -north.front(), north.back() = -south.front();

  const Path<4> below(south, error), above(north, error);
  const size_t lower_count = below.filter<1>(points, lower), upper_count = above.filter<-1>(points, upper);
  return {below.refine(lower, lower_count, spare), above.refine(upper, upper_count, spare)};
}

}  // namespace nephos::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nephos {

HWY_EXPORT(filter_octagon);

std::array<size_t, 2> filter_by_octagon(std::span<const Point> points, Point* lower, Point* upper,
                                        Point* spare) {
  return HWY_DYNAMIC_DISPATCH(filter_octagon)(points, lower, upper, spare);
}

}  // namespace nephos
#endif
