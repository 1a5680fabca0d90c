#include "core/hull/interior_filter.h"

#include <algorithm>
#include <array>

#include "core/hull/quickhull.h"

namespace nephos {
namespace {

// A height at x that is proven not to be below the chain, or infinity. `edge` follows x, which must ascend.
double floor_at(const std::vector<Point>& chain, double x, size_t& edge) {
  while (edge + 2 < chain.size() && chain[edge + 1].x < x) ++edge;
  const Point a = chain[edge], b = chain[edge + 1];
  const double y = a.y + (b.y - a.y) * ((x - a.x) / (b.x - a.x)) + 1e-14 * (std::abs(a.y) + std::abs(b.y));
  return a.x < x && x <= b.x && std::isfinite(y) && orientation(a, b, {x, y}) >= 0 ? y : INFINITY;
}

}  // namespace

InteriorFilter::InteriorFilter(std::span<const Point> sample, size_t points) {
  Chains hull;
  QuickHull().run(sample, hull);
  sample_is_convex_ = 2 * (hull.lower.size() + hull.upper.size()) > sample.size();
  if (hull.lower.size() < 2 || sample_is_convex_) return;
  const int count = std::clamp(int(std::sqrt(double(points))), 16, 1024);
  const double width = (hull.lower.back().x - hull.lower.front().x) / (count - 2);
  origin_ = hull.lower.front().x - 0.98 * width;
  scale_ = 1 / width;
  if (!std::isnormal(scale_) || !std::isfinite(origin_)) return;
  slabs_.assign(count, {INFINITY, -INFINITY});
  const InteriorFilterView filter = view(slabs_.data());

  // By convexity a rectangle is inside the hull if its corners are. Its sides lie just outside the slab.
  const auto side = [&](int slab, double beyond) { return origin_ + (slab + beyond) * width; };
  std::array<size_t, 4> edges{};
  for (int slab = 1; slab < count - 1; ++slab) {
    const int mirrored = count - 1 - slab;
    slabs_[slab].low = greater(floor_at(hull.lower, side(slab, -0.01), edges[0]),
                               floor_at(hull.lower, side(slab, 1.01), edges[1]));
    slabs_[mirrored].high = -greater(floor_at(hull.upper, -side(mirrored, 1.01), edges[2]),
                                     floor_at(hull.upper, -side(mirrored, -0.01), edges[3]));
  }
  for (int slab = 1; slab < count - 1; ++slab) {
    if (filter.slab_of(side(slab, -0.01)) >= slab || filter.slab_of(side(slab, 1.01)) <= slab)
      slabs_[slab].low = INFINITY;
  }
  useful_ = 2 * size_t(std::ranges::count_if(sample, [&](Point point) { return filter.discards(point); })) >
            sample.size();
}

}  // namespace nephos
