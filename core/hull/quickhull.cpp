#include "core/hull/quickhull.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/huge_pages.h"
#include "core/hull/ascending.h"
#include "core/hull/octagon_filter.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/hull/quickhull.cpp"
#include <hwy/foreach_target.h>

#include "core/hull/points-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nephos::HWY_NAMESPACE {
namespace {

// Turn::of() in each lane.
struct Turns {
  Values area, error;

  HWY_INLINE static Turns of(Points a, Points b, Points c) {
    const Values first = (b.x - a.x) * (c.y - a.y), second = (b.y - a.y) * (c.x - a.x);
    return {first - second, all(Turn::kRelativeError) * (hn::Abs(first) + hn::Abs(second)) + all(DBL_MIN)};
  }
};

// Of the points to the right of a → b, or else any.
HWY_INLINE Point farthest(Point a, Point b, const Point* points, size_t count) {
  Values least = all(INFINITY), best = all(0), index = hn::Iota(kTag, 0);
  for (size_t i = 0; i < count; i += kLanes, index += all(kLanes)) {
    const Values area = Turns::of(Points::of(a), Points::of(b), Points::at(points + i)).area;
    const Choice better = hn::And(index < all(double(count)), area < least);
    best = hn::IfThenElse(better, index, best);
    least = hn::IfThenElse(better, area, least);
  }
  return points[int64_t(least_of(hn::IfThenElse(least == hn::MinOfLanes(kTag, least), best, all(INFINITY))))];
}

// Appends, in ascending order, those of the points between a and b that may be on the lower chain. Both
// arrays are overwritten, up to a vector beyond `count`. `patience` counts down the steps that discard
// little, as on a circle, where sorting is faster.
void descend(Point a, Point b, Point* points, Point* spare, size_t count, int patience,
             std::vector<Point>& chain) {
  if (count <= 1) return count == 1 ? chain.push_back(*points) : void();
  if (patience == 0 || count <= 8) {
    sort_ascending(points, spare, count);
    chain.insert(chain.end(), spare, spare + count);
    return;
  }

  const Point apex = farthest(a, b, points, count);
  const Points middle = Points::of(apex);
  size_t before = 0, after = 0;
  for (size_t i = 0; i < count; i += kLanes) {
    const Points some = Points::at(points + i);
    const Choice level = some.x == middle.x;
    const Choice is_before = hn::Or(some.x < middle.x, hn::And(level, some.y < middle.y));
    const Turns turns =
        Turns::of(Points::of(a).where(is_before, middle), middle.where(is_before, Points::of(b)), some);
    const Choice dropped = hn::Or(turns.area > turns.error, hn::And(level, some.y == middle.y));
    const Choice kept = hn::AndNot(dropped, hn::FirstN(kTag, lesser(count - i, kLanes)));
    after += copy_chosen(points + i, bits_of(hn::AndNot(is_before, kept)), spare + after);
    before += copy_chosen(points + i, bits_of(hn::And(is_before, kept)), points + before);
  }
  patience -= 10 * (before + after) > 9 * count;
  descend(a, apex, points, spare + after, before, patience, chain);
  chain.push_back(apex);
  descend(apex, b, spare, points, after, patience, chain);
}

// The least point and the greatest.
HWY_INLINE std::array<Point, 2> ends_of(std::span<const Point> points) {
  Points low = Points::of(points[0]), high = low;
  for (size_t i = 0; i < points.size(); i += kLanes) {
    const Values x = Points::at(&points[start_of(i, points.size())]).x;
    low.x = hn::Min(low.x, x), high.x = hn::Max(high.x, x);
  }
  low = {hn::MinOfLanes(kTag, low.x), all(INFINITY)}, high = {hn::MaxOfLanes(kTag, high.x), all(-INFINITY)};
  for (size_t i = 0; i < points.size(); i += kLanes) {
    const Points some = Points::at(&points[start_of(i, points.size())]);
    low.y = hn::Min(low.y, hn::IfThenElse(some.x == low.x, some.y, all(INFINITY)));
    high.y = hn::Max(high.y, hn::IfThenElse(some.x == high.x, some.y, all(-INFINITY)));
  }
  return {Point{hn::GetLane(low.x), least_of(low.y)}, Point{hn::GetLane(high.x), -least_of(hn::Neg(high.y))}};
}

}  // namespace

// Sorts, and then drops in a few passes the points that are surely above their two neighbours. That spares
// make_convex() most of the branches that it would mispredict. Both arrays are overwritten, up to two vectors
// beyond `count`.
void sort_and_thin(Point* to, Point* from, size_t count, std::vector<Point>& chain) {
  sort_ascending(to, from, count);
  constexpr size_t kPasses = 4, kLeast = 8;
  for (size_t pass = 0, before = SIZE_MAX; pass < kPasses && count >= kLeast && count + 1 < before;
       ++pass, std::swap(from, to)) {
    size_t kept = 1;
    to[0] = from[0];
    for (size_t i = 1; i + 1 < count; i += kLanes) {
      const Points some = Points::at(from + i);
      const Turns turns = Turns::of(Points::at(from + i - 1), some, Points::at(from + i + 1));
      const Choice dent = hn::Neg(turns.area) > turns.error;
      kept += copy_chosen(
          from + i, bits_of(hn::AndNot(dent, hn::FirstN(kTag, lesser(count - 1 - i, kLanes)))), to + kept);
    }
    to[kept] = from[count - 1];
    before = std::exchange(count, kept + 1);
  }
  chain.assign(from, from + count);
}

// Of a vector of points or more. `below` has room for them, `above` for twice as many, and both for some
// vectors more.
void find_candidates(std::span<const Point> points, Point* below, Point* above, int patience,
                     Chains& chains) {
  const auto [least, greatest] = ends_of(points);
  // A point too close to call goes to both sides. make_convex() takes the ends, and any other repeat, only
  // once.
  size_t below_count = 0, above_count = 0;
  for (size_t i = 0; i < points.size(); i += kLanes) {
    const Point* first = &points[start_of(i, points.size())];
    const Turns turns = Turns::of(Points::of(least), Points::of(greatest), Points::at(first));
    below_count += copy_chosen(first, ~bits_of(turns.area > turns.error), below + below_count);
    above_count += copy_chosen<-1>(first, ~bits_of(hn::Neg(turns.area) > turns.error), above + above_count);
  }
  const auto half = [patience](Point a, Point b, Point* side, Point* spare, size_t count,
                               std::vector<Point>& chain) HWY_ATTR {
    reserve_in_huge_pages(chain, count + 2);
    chain.push_back(a);
    descend(a, b, side, spare, count, patience, chain);
    chain.push_back(b);
  };
  half(least, greatest, below, above + above_count, below_count, chains.lower);
  half(-greatest, -least, above, below, above_count, chains.upper);
}

}  // namespace nephos::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nephos {

HWY_EXPORT(sort_and_thin);
HWY_EXPORT(find_candidates);

void QuickHull::run(std::span<const Point> points, Chains& chains) {
  chains.lower.clear();
  chains.upper.clear();
  if (points.empty()) return;
  const size_t needed = points.size() + 2 * kMostLanes;
  if (capacity_ < needed) {
    buffer_ = std::make_unique_for_overwrite<Point[]>(3 * (capacity_ = needed));
    prefer_huge_pages(buffer_.get(), 3 * capacity_ * sizeof(Point));
  }
  Point *const first = buffer_.get(), *const second = first + capacity_, *const spare = second + capacity_;
  if (points.size() < kOctagonLeast) {
    std::ranges::copy(points, first);
    sort_ascending(first, spare, points.size());
    chains.lower.assign(spare, spare + points.size());
    for (size_t i = points.size(); i > 0; --i) chains.upper.push_back(-chains.lower[i - 1]);
  } else if (points.size() <= kOctagonMost) {
    const auto [lower, upper] = filter_by_octagon(points, first, second, spare);
    HWY_DYNAMIC_DISPATCH(sort_and_thin)(first, spare, lower, chains.lower);
    HWY_DYNAMIC_DISPATCH(sort_and_thin)(second, spare, upper, chains.upper);
  } else {
    HWY_DYNAMIC_DISPATCH(find_candidates)
    (points, first, second, patience_, chains);
  }
  make_convex(chains.lower);
  make_convex(chains.upper);
}

}  // namespace nephos
#endif
