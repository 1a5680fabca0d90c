// Segmented QuickHull. Every point belongs to an edge of one group's chain. In each round all edges split at
// once at their farthest points, and all points are tested against their new edges, so the whole device works
// however the points are spread over groups and edges. The chosen points are then sorted, and the host
// removes the few that rounding made look farthest.
#include "gpu/hulls.h"

#include <chrono>

#include <cooperative_groups.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_reduce.cuh>

#include "core/hull/interior_filter.h"
#include "gpu/runtime.cuh"

namespace nephos::gpu {
namespace {

constexpr int kThreads = 256;

// A point with its edge while it is live, and with its chain once it is chosen. Chain 2g is the lower chain
// of group g; chain 2g + 1 is the upper, and holds negated points.
struct Owned {
  double x, y;
  uint32_t owner;

  __host__ __device__ Point point() const { return {x, y}; }
  __device__ bool operator<(const Owned& other) const {
    return owner != other.owner ? owner < other.owner : point() < other.point();
  }
};

struct Edge {
  Point a, b;
  unsigned long long farthest;  // the area as a float's bits, then 1 + the point's index; 0 if there is none
  uint32_t chain, children;
};

struct Counts {
  uint32_t live, edges, chosen;
};

struct Round {
  Owned *live, *chosen;
  Edge* edges;
  Counts* counts;
};

__device__ uint32_t thread_index() { return blockIdx.x * kThreads + threadIdx.x; }

// One atomic operation for all the threads of a warp that ask together.
__device__ uint32_t take(uint32_t* counter, uint32_t places = 1) {
  const auto askers = cooperative_groups::coalesced_threads();
  const uint32_t first = askers.thread_rank() == 0 ? atomicAdd(counter, places * askers.size()) : 0;
  return askers.shfl(first, 0) + places * askers.thread_rank();
}

// Makes a point live on an edge if it lies strictly outside.
__device__ bool offer(Point point, Point a, Point b, uint32_t edge, const Round& to) {
  if (orientation(a, b, point) >= 0) return false;
  const uint32_t index = take(&to.counts->live);
  to.live[index] = {point.x, point.y, edge};
  const float area = fmaxf(float(-Turn::of(a, b, point).area), 0);
  const auto claim = static_cast<unsigned long long>(__float_as_uint(fabsf(area))) << 32 | (index + 1);
  if (claim > __ldcg(&to.edges[edge].farthest)) atomicMax(&to.edges[edge].farthest, claim);
  return true;
}

__global__ void gather_sample(const Point* points, size_t count, uint32_t samples, Point* sample) {
  if (thread_index() < samples)
    sample[thread_index()] = points[InteriorFilter::sample_index(thread_index(), samples, count)];
}

// Counts all the survivors, and keeps as many as there is room for.
__global__ void survivors(const Point* points, uint32_t count, InteriorFilterView filter, Point* survivors,
                          uint32_t room, Counts* counts) {
  constexpr int kEach = 4;  // loads in flight
  for (uint32_t first = thread_index(); first < count; first += kEach * gridDim.x * kThreads) {
    Point some[kEach];
#pragma unroll
    for (int k = 0; k < kEach; ++k) some[k] = points[lesser(first + k * gridDim.x * kThreads, count - 1)];
#pragma unroll
    for (int k = 0; k < kEach; ++k) {
      if (first + k * gridDim.x * kThreads >= count || filter.discards(some[k])) continue;
      if (const uint32_t index = take(&counts->live); index < room) survivors[index] = some[k];
    }
  }
}

struct GroupOf {
  const size_t* starts;
  uint32_t groups;

  __host__ __device__ uint32_t operator()(uint32_t point) const {
    uint32_t low = 0;
    for (uint32_t high = groups; high - low > 1;)
      ((starts[(low + high) / 2] <= point) ? low : high) = (low + high) / 2;
    return low;
  }
};

struct Ends {
  Point least, greatest;
};
struct OwnEnds {
  __host__ __device__ Ends operator()(Point point) const { return {point, point}; }
};
struct JoinEnds {
  __device__ Ends operator()(const Ends& a, const Ends& b) const {
    return {lesser(a.least, b.least), greater(a.greatest, b.greatest)};
  }
};

__global__ void start_chains(const Ends* ends, uint32_t groups, Round to) {
  const uint32_t chain = thread_index();
  if (chain >= 2 * groups) return;
  const auto [least, greatest] = ends[chain / 2];
  const Point a = chain % 2 ? -greatest : least, b = chain % 2 ? -least : greatest;
  to.edges[chain] = {a, b, 0, chain, 0};
  to.chosen[2 * chain] = {a.x, a.y, chain};
  to.chosen[2 * chain + 1] = {b.x, b.y, chain};
  if (chain == 0) *to.counts = {0, 2 * groups, 4 * groups};
}

__global__ void assign_points(const Point* points, uint32_t count, GroupOf group_of, const Ends* ends,
                              Round to) {
  if (thread_index() >= count) return;
  const uint32_t group = group_of(thread_index());
  const Point point = points[thread_index()];
  const auto [least, greatest] = ends[group];
  if (point == least || point == greatest) return;
  if (!offer(point, least, greatest, 2 * group, to)) offer(-point, -greatest, -least, 2 * group + 1, to);
}

__global__ void split_edges(Round from, uint32_t edges, Round to) {
  if (thread_index() >= edges) return;
  Edge& edge = from.edges[thread_index()];
  if (edge.farthest == 0) return;
  const Point apex = from.live[uint32_t(edge.farthest) - 1].point();
  edge.children = take(&to.counts->edges, 2);
  to.edges[edge.children] = {edge.a, apex, 0, edge.chain, 0};
  to.edges[edge.children + 1] = {apex, edge.b, 0, edge.chain, 0};
  to.chosen[take(&to.counts->chosen)] = {apex.x, apex.y, edge.chain};
}

__global__ void reassign_points(Round from, uint32_t count, Round to) {
  if (thread_index() >= count) return;
  const Owned owned = from.live[thread_index()];
  const uint32_t children = from.edges[owned.owner].children;
  const Point point = owned.point(), apex = to.edges[children].b;
  if (point == apex) return;
  const uint32_t child = children + (apex < point);
  offer(point, to.edges[child].a, to.edges[child].b, child, to);
}

__global__ void choose_the_rest(Round from, Counts counts) {
  if (thread_index() >= counts.live) return;
  const Owned owned = from.live[thread_index()];
  from.chosen[counts.chosen + thread_index()] = {owned.x, owned.y, from.edges[owned.owner].chain};
}

class DeviceHulls {
 public:
  explicit DeviceHulls(const PointGroups& groups)
      : count_(uint32_t(groups.points.size())), groups_(uint32_t(groups.size())) {
    points_.upload(groups.points, stream_);
    starts_.upload(groups.starts, stream_);
    counts_.reserve(1);
    stream_.wait();
  }

  PointGroups run() {
    std::span<const Point> points(points_.data(), count_);
    if (groups_ == 1) points = filtered(points);
    std::vector<Owned> chosen(choose(points));
    with_workspace([&](void* memory, size_t& bytes) {
      return cub::DeviceMergeSort::SortKeys(memory, bytes, chosen_.data(), chosen.size(),
                                            cuda::std::less<Owned>(), stream_.handle());
    });
    stream_.copy(chosen.data(), chosen_.data(), chosen.size());
    stream_.wait();

    PointGroups hulls;
    hulls.points.reserve(chosen.size());
    Chains chains;
    for (auto next = chosen.begin(); next != chosen.end(); hulls.end_group()) {
      for (std::vector<Point>* chain : {&chains.lower, &chains.upper}) {
        chain->clear();
        for (const uint32_t owner = next->owner; next != chosen.end() && next->owner == owner; ++next)
          chain->push_back(next->point());
        make_convex(*chain);
      }
      chains.append_ring(hulls.points);
    }
    return hulls;
  }

 private:
  template <class Kernel, class... Arguments>
  void for_each(uint32_t count, Kernel kernel, Arguments... arguments) const {
    if (count > 0) stream_.launch(kernel, divide_up<uint32_t>(count, kThreads), kThreads, 0, arguments...);
  }

  // CUB is asked first how much memory it needs.
  template <class Call>
  void with_workspace(Call call) {
    size_t bytes = 0;
    check(call(nullptr, bytes));
    check(call(workspace_.reserve(bytes + 1), bytes));
  }

  Counts read_counts() const {
    Counts counts{};
    stream_.copy(&counts, counts_.data(), 1);
    stream_.wait();
    return counts;
  }

  std::span<const Point> filtered(std::span<const Point> points) {
    std::vector<Point> sample(
        lesser<size_t>(InteriorFilter::sample_size(count_), 16'384));  // the host hulls it meanwhile
    if (sample.empty()) return points;
    const uint32_t room = count_ / 4;
    for_each(sample.size(), gather_sample, points.data(), points.size(), sample.size(),
             survivors_.reserve(room));
    stream_.copy(sample.data(), survivors_.data(), sample.size());
    stream_.wait();
    const InteriorFilter filter(sample, count_);
    if (!filter.useful()) return points;
    stream_.clear(counts_.data(), 1);
    stream_.launch(survivors, 16 * stream_.attribute(cudaDevAttrMultiProcessorCount), kThreads, 0,
                   points.data(), count_, filter.view(slabs_.upload(filter.slabs(), stream_)),
                   survivors_.data(), room, counts_.data());
    const uint32_t survivors = read_counts().live;
    return survivors <= room ? std::span<const Point>(survivors_.data(), survivors) : points;
  }

  // Fills chosen_, and returns how many it holds.
  uint32_t choose(std::span<const Point> points) {
    const auto count = uint32_t(points.size());
    const GroupOf group_of{starts_.data(), groups_};
    Ends* ends = ends_.reserve(groups_);
    with_workspace([&](void* memory, size_t& bytes) {
      return cub::DeviceReduce::ReduceByKey(
          memory, bytes, thrust::make_transform_iterator(thrust::counting_iterator<uint32_t>(0), group_of),
          thrust::discard_iterator(), thrust::make_transform_iterator(points.data(), OwnEnds()), ends,
          &counts_.data()->live, JoinEnds(), count, stream_.handle());
    });
    Round round{live_[0].reserve(count), chosen_.reserve(count + size_t{4} * groups_),
                edges_[0].reserve(2 * groups_), counts_.data()};
    for_each(2 * groups_, start_chains, ends, groups_, round);
    for_each(count, assign_points, points.data(), count, group_of, ends, round);

    // Sorting finishes a few points faster than more rounds would, and any number if the splits are lopsided.
    constexpr int kMaxRounds = 48;
    Counts counts = read_counts();
    for (int turn = 1; counts.live > lesser(count / 16, 4096U) && turn <= kMaxRounds; ++turn) {
      const Round next{live_[turn % 2].reserve(counts.live), round.chosen,
                       edges_[turn % 2].reserve(size_t{2} * lesser(counts.edges, counts.live)), round.counts};
      stream_.clear(&round.counts->live, 2);
      for_each(counts.edges, split_edges, round, counts.edges, next);
      for_each(counts.live, reassign_points, round, counts.live, next);
      counts = read_counts();
      round = next;
    }
    for_each(counts.live, choose_the_rest, round, counts);
    return counts.chosen + counts.live;
  }

  const Stream stream_{0};
  uint32_t count_, groups_;
  Buffer<Point> points_, survivors_;
  Buffer<size_t> starts_;
  Buffer<InteriorFilterView::Slab> slabs_;
  Buffer<Ends> ends_;
  Buffer<Owned> live_[2], chosen_;
  Buffer<Edge> edges_[2];
  Buffer<Counts> counts_;
  Buffer<std::byte> workspace_;
};

}  // namespace

PointGroups convex_hulls(const PointGroups& groups, double* resident_ms) {
  if (groups.size() == 0) return {};
  if (groups.points.size() + 4 * groups.size() > size_t{1} << 30)
    fail("The GPU takes at most 2^30 points: use -device cpu");
  DeviceHulls device(groups);
  if (resident_ms) device.run();
  const auto start = std::chrono::steady_clock::now();
  PointGroups hulls = device.run();
  if (resident_ms)
    *resident_ms =
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  return hulls;
}

}  // namespace nephos::gpu
