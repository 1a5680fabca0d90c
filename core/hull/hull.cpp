#include "core/hull/hull.h"

#include <algorithm>
#include <numeric>

#include "core/huge_pages.h"
#include "core/hull/gift_wrap.h"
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
  for (size_t i = 0; i == 0 || i + 1 < lower.size(); ++i)
    ring.push_back({lower[i].x + 0.0, lower[i].y + 0.0});
  for (size_t i = 0; i + 1 < upper.size(); ++i) ring.push_back({0.0 - upper[i].x, 0.0 - upper[i].y});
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
  std::vector<PointGroups> batches(groups.size() > 0 ? batch_starts.size() - 1 : 0);
  const auto run_batch = [&](size_t batch) {
    QuickHull quickhull;
    Chains chains;
    WrappedGroups wrapped{};
    PointGroups& out = batches[batch];
    for (size_t group = batch_starts[batch], end = batch_starts[batch + 1]; group < end; ++group) {
      const size_t lane = (group - batch_starts[batch]) % WrappedGroups::kLanes;
      if (lane == 0) gift_wrap(groups, group, lesser(WrappedGroups::kLanes, end - group), wrapped);
      if (wrapped.counts[lane] > 0) {
        const Point* points = groups[group].data();
        for (const uint8_t vertex : std::span(wrapped.vertices[lane]).first(wrapped.counts[lane]))
          out.points.push_back({points[vertex].x + 0.0, points[vertex].y + 0.0});
      } else if (InteriorFilter::sample_size(groups[group].size()) > 0) {
        std::ranges::copy(convex_hull(groups[group]), std::back_inserter(out.points));
      } else {
        quickhull.run(groups[group], chains);
        chains.append_ring(out.points);
      }
      out.end_group();
    }
  };
  parallel_for(batches.size(),
               [&](size_t batch) { is_large(batch_starts[batch]) ? void() : run_batch(batch); });

  PointGroups hulls;
  hulls.starts.reserve(groups.starts.size());
  hulls.points.reserve(std::transform_reduce(batches.begin(), batches.end(), size_t{0}, std::plus(),
                                             [](const PointGroups& batch) { return batch.points.size(); }));
  for (size_t batch = 0; batch < batches.size(); ++batch) {
    if (is_large(batch_starts[batch])) run_batch(batch);
    for (const size_t end : std::span(batches[batch].starts).subspan(1))
      hulls.starts.push_back(hulls.points.size() + end);
    hulls.points.insert(hulls.points.end(), batches[batch].points.begin(), batches[batch].points.end());
  }
  return hulls;
}

}  // namespace nephos
