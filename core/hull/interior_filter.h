// Discards most of a large set in one pass: upright rectangles, proven to lie inside the hull of a sample.
#pragma once

#include <span>
#include <vector>

#include "core/hull/hull.h"
#include "core/random.h"

namespace nephos {

// In host or device memory.
struct InteriorFilterView {
  struct alignas(16) Slab {
    double low, high;  // of y; the first and last slab are empty
    NEPHOS_INLINE bool holds(double y) const { return (y > low) & (y < high); }
  };

  double origin, scale, last;
  const Slab* slabs;

  // Never decreases with x, however it rounds.
  NEPHOS_INLINE int slab_of(double x) const { return int(lesser(greater((x - origin) * scale, 0.0), last)); }
  NEPHOS_INLINE bool discards(Point point) const { return slabs[slab_of(point.x)].holds(point.y); }
};

class InteriorFilter {
 public:
  static constexpr size_t kLeastPoints = 4000;

  // 0 where a filter would not pay.
  static size_t sample_size(size_t points) {
    return points < kLeastPoints ? 0 : size_t(3 * std::sqrt(double(points)));
  }
  // One from each stretch of the points, which may come in any order.
  NEPHOS_INLINE static size_t sample_index(size_t i, size_t samples, size_t points) {
    const size_t stretch = points / samples;
    return i * stretch + ((scramble(i) >> 32) * stretch >> 32);
  }

  InteriorFilter(std::span<const Point> sample, size_t points);

  // Whether it would discard half the sample.
  bool useful() const { return useful_; }
  // Whether half of it is on its hull, as on a circle.
  bool sample_is_convex() const { return sample_is_convex_; }
  std::span<const InteriorFilterView::Slab> slabs() const { return slabs_; }
  InteriorFilterView view(const InteriorFilterView::Slab* slabs) const {
    return {origin_, scale_, double(slabs_.size() - 1), slabs};
  }
  std::vector<Point> survivors(std::span<const Point> points) const;

 private:
  double origin_ = 0, scale_ = 0;
  std::vector<InteriorFilterView::Slab> slabs_;
  bool useful_ = false, sample_is_convex_ = false;
};

}  // namespace nephos
