#include "core/hull/hull.h"

#include <algorithm>

#include "core/huge_pages.h"
#include "core/hull/interior_filter.h"
#include "core/hull/quickhull.h"
#include "core/parallel.h"

namespace nephos {
namespace {

constexpr size_t kWorthThreads = 1 << 16;  // points

void merge_into(std::vector<Point>& chain, const std::vector<Point>& other) {
  std::vector<Point> merged(chain.size() + other.size());
  std::merge(chain.begin(), chain.end(), other.begin(), other.end(), merged.begin());
  make_convex(chain = std::move(merged));
}

}  // namespace

void make_convex(std::vector<Point>& chain) {
  size_t kept = 0;
  for (const Point point : chain) {
    if (kept > 0 && point == chain[kept - 1]) continue;
    while (kept > 1 && orientation(chain[kept - 2], chain[kept - 1], point) <= 0) --kept;
    chain[kept++] = point;
  }
  chain.resize(kept);
}

void Chains::append_ring(std::vector<Point>& ring) const {
  // Each chain ends where the other starts. Adding 0 makes one zero of the two, whichever came first.
  const size_t below = greater<size_t>(lower.size() - 1, 1), above = upper.size() - 1;
  ring.resize(ring.size() + below + above);
  Point* to = &ring.back() + 1 - below - above;
  for (const Point point : std::span(lower).first(below)) *to++ = {point.x + 0.0, point.y + 0.0};
  for (const Point point : std::span(upper).first(above)) *to++ = {0.0 - point.x, 0.0 - point.y};
}

std::vector<Point> convex_hull(std::span<const Point> points) {
  if (points.empty()) return {};
  std::vector<Point> sample(InteriorFilter::sample_size(points.size()));
  for (size_t i = 0; i < sample.size(); ++i)
    sample[i] = points[InteriorFilter::sample_index(i, sample.size(), points.size())];
  const InteriorFilter filter(sample, points.size());

  // Each thread hulls a part, and the parts' chains merge in pairs.
  std::vector<Chains> parts(points.size() < kWorthThreads || omp_in_parallel() ? 1 : omp_get_max_threads());
  parallel_for(parts.size(), [&](size_t part) {
    const size_t first = points.size() * part / parts.size(), end = points.size() * (part + 1) / parts.size();
    const auto own = points.subspan(first, end - first);
    // A filter leaves a thin ring, from which the first steps discard nothing.
    if (filter.useful()) return QuickHull(8).run(filter.survivors(own), parts[part]);
    filter.sample_is_convex() ? QuickHull(0).run(own, parts[part]) : QuickHull().run(own, parts[part]);
  });
  for (size_t step = 1; step < parts.size(); step *= 2) {
    parallel_for(2 * divide_up(parts.size() - step, 2 * step), [&](size_t job) {
      const auto chain = job % 2 ? &Chains::upper : &Chains::lower;
      merge_into(parts[job / 2 * 2 * step].*chain, parts[job / 2 * 2 * step + step].*chain);
    });
  }
  std::vector<Point> ring;
  reserve_in_huge_pages(ring, parts[0].lower.size() + parts[0].upper.size());
  parts[0].append_ring(ring);
  return ring;
}

PointGroups convex_hulls(const PointGroups& groups) {
  // Batches of about equal work. A large group is a batch of its own, and takes all the threads in its turn.
  std::vector<size_t> batch_starts{0};
  const auto is_large = [&](size_t group) { return groups[group].size() >= kWorthThreads; };
  for (size_t group = 1; group < groups.size(); ++group) {
    if (is_large(group) || groups.starts[group] - groups.starts[batch_starts.back()] >= kWorthThreads / 4)
      batch_starts.push_back(group);
  }
  batch_starts.push_back(groups.size());
  PointGroups hulls;
  hulls.starts.reserve(groups.starts.size());
  reserve_in_huge_pages(hulls.points, groups.points.size());  // only what is used takes memory
  const auto append = [&hulls](const PointGroups& batch) {
    for (const size_t end : std::span(batch.starts).subspan(1))
      hulls.starts.push_back(hulls.points.size() + end);
    hulls.points.insert(hulls.points.end(), batch.points.begin(), batch.points.end());
  };
  std::vector<PointGroups> batches(
      8 * size_t(omp_get_max_threads()));  // in turns, so that they stay in the cache
  const auto hull_batch = [&](size_t first, size_t end, PointGroups& out) {
    QuickHull quickhull;
    Chains chains;
    out.points.clear(), out.starts.resize(1);
    for (size_t group = first; group < end; ++group, out.end_group()) {
      if (InteriorFilter::sample_size(groups[group].size()) > 0) {
        std::ranges::copy(convex_hull(groups[group]), std::back_inserter(out.points));
      } else {
        quickhull.run(groups[group], chains);
        chains.append_ring(out.points);
      }
    }
  };
  for (size_t first = 0, count = 0; batch_starts[first] < groups.size(); first += count) {
    const auto is_shared = [&](size_t batch) {
      return batch_starts[batch] < groups.size() && !is_large(batch_starts[batch]);
    };
    for (count = 1; count < batches.size() && is_shared(first) && is_shared(first + count);) ++count;
    parallel_for(count, [&](size_t i) {
      hull_batch(batch_starts[first + i], batch_starts[first + i + 1], batches[i]);
    });
    std::for_each_n(batches.begin(), count, append);
  }
  return hulls;
}

}  // namespace nephos
