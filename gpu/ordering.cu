// A block orders the pixels of one tile along a k-d tree of their features, so that each warp of the search
// gets similar ones. Every level halves all its nodes at once.
#include <cub/block/block_scan.cuh>

#include "gpu/network.cuh"
#include "gpu/warp.cuh"

namespace nephos::gpu {
namespace {

constexpr int kThreads = 512, kShare = Tile::kPixels / kThreads;
constexpr int kMostNodes = Tile::kPairs;
constexpr int kBuckets = kWarp;

struct Axis {
  int dimension;
  float spread;       // the variance, in kernel units
  float mean, scale;  // the buckets span a standard deviation either side of the mean
};

// It always reads, so that no branch keeps several reads from being in flight together.
__device__ __forceinline__ float feature(const SearchJob& job, Tile::Pixel pixel, int d) {
  return __ldg(job.features + d * job.plane() + (pixel.present ? pixel.index : 0)) +
         (pixel.present ? 0 : NAN);
}

// From a pixel for each lane: a poor choice only costs time.
__device__ Axis widest_axis(const NetworkView& network, const SearchJob& job, Tile::Pixel sample) {
  Axis widest{0, 0, 0, 0};
  for (int first = 0; first < network.dimensions; first += 4) {
    float values[4];  // in flight together
    for (int k = 0; k < 4; ++k) values[k] = feature(job, sample, lesser(first + k, network.dimensions - 1));
    for (int k = 0; k < 4; ++k) {
      const bool valid = values[k] == values[k];
      const float share = __frcp_rn(float(__popc(__ballot_sync(kAllLanes, valid))));
      const float mean = warp_sum(valid ? values[k] : 0) * share;
      const float variance = warp_sum(valid ? (values[k] - mean) * (values[k] - mean) : 0) * share;
      const int d = lesser(first + k, network.dimensions - 1);
      const float spread = variance * float(network.gain[d] * network.gain[d]);
      if (spread > widest.spread) widest = {d, spread, mean, kBuckets / 2.F * rsqrtf(variance)};
    }
  }
  return widest;
}

// A node's lower half is the pixels under `bucket`, and the first `ties` of those in it.
struct Median {
  int bucket, ties;
};

// Each lane brings the count of one bucket.
__device__ Median median_of(int count, int half) {
  int through = count;
  for (int distance = 1; distance < kWarp; distance *= 2) {
    const int before = __shfl_up_sync(kAllLanes, through, distance);
    if (lane() >= distance) through += before;
  }
  const int bucket = __popc(__ballot_sync(kAllLanes, through < half));
  return {bucket, half - __shfl_sync(kAllLanes, through - count, bucket)};
}

__global__ __launch_bounds__(kThreads, 3) void order_tiles(const NetworkView network, const SearchJob job) {
  using Scan = cub::BlockScan<int, kThreads, cub::BLOCK_SCAN_WARP_SCANS>;
  constexpr int kTie = 1 << 16;  // one scan counts the pixels under the median's bucket, and those in it
  __shared__ Scan::TempStorage scanning;
  __shared__ uint16_t places[Tile::kPixels];
  __shared__ Axis axes[kMostNodes];
  __shared__ Median medians[kMostNodes];
  __shared__ int counts[kMostNodes][kBuckets], starts[kMostNodes];
  const Tile tile(job, int(blockIdx.x));
  const int first = int(threadIdx.x) * kShare;
  for (int i = first; i < first + kShare; ++i) places[i] = i;

  for (int size = Tile::kPixels; size > kLeafPixels; size /= 2) {
    const auto for_each_node = [size](auto by_a_warp) {
      __syncthreads();
      for (int node = int(threadIdx.x) / kWarp; node * size < Tile::kPixels; node += kThreads / kWarp)
        by_a_warp(node);
      __syncthreads();
    };
    for_each_node([&](int node) {
      // The odd stride takes no two samples from one column.
      axes[node] = widest_axis(network, job,
                               tile.pixel(places[node * size + (lane() * (size / kWarp + 13) & (size - 1))]));
      counts[node][lane()] = 0;
    });

    const int node = first / size;
    const Axis axis = axes[node];
    int own[kShare], buckets[kShare];
    for (int i = 0; i < kShare; ++i) {
      const float value = feature(job, tile.pixel(own[i] = places[first + i]), axis.dimension);
      buckets[i] = int(fmaxf(fminf((value - axis.mean) * axis.scale + kBuckets / 2.F, kBuckets - 1),
                             0));  // the last for NaN
    }
    for (const int bucket : buckets) atomicAdd(&counts[node][bucket], 1);
    for_each_node([&](int node) { medians[node] = median_of(counts[node][lane()], size / 2); });

    const Median median = medians[node];
    const auto mark = [&](int bucket) {
      return bucket < median.bucket ? 1 : bucket == median.bucket ? kTie : 0;
    };
    int before = 0;
    for (const int bucket : buckets) before += mark(bucket);
    Scan(scanning).ExclusiveSum(before, before);
    if (first == node * size) starts[node] = before;
    __syncthreads();
    before -= starts[node];
    for (int i = 0; i < kShare; before += mark(buckets[i++])) {
      const int lower = before % kTie + lesser(before / kTie, median.ties);
      const bool low = buckets[i] < median.bucket + (before / kTie < median.ties);
      places[low ? node * size + lower : first + i - lower + size / 2] = own[i];
    }
  }
  __syncthreads();
  for (int i = first; i < first + kShare; ++i) job.order[size_t(blockIdx.x) * Tile::kPixels + i] = places[i];

  // Wide leaves take many times longer, and would keep the device waiting if they came last.
  if (threadIdx.x >= Tile::kPairs) return;
  const uint32_t turn = axes[threadIdx.x].spread > 0.3F
                            ? atomicAdd(job.turns, 1)
                            : gridDim.x * Tile::kPairs - 1 - atomicAdd(job.turns + 1, 1);
  job.turns[kTurnCounters + turn] = blockIdx.x * Tile::kPairs + threadIdx.x;
}

}  // namespace

void order_pixels(const NetworkView& network, const SearchJob& job, const Stream& stream) {
  stream.clear(job.turns, kTurnCounters);
  stream.launch(order_tiles, Tile::count(job.cols, job.rows), kThreads, 0, network, job);
}

}  // namespace nephos::gpu
