// Each thread slides one column's sums down a segment. A prefix sum across the block turns them into window
// sums, at a cost that does not depend on the radius, and the formulas follow at once.
#include <bit>

#include "gpu/texture.cuh"

namespace nephos::gpu {
namespace {

// The widest window has 511 columns, and all eleven terms of this many fit 64 KiB of shared memory.
constexpr int kMaxThreads = 672;

struct Columns {
  double sums[kTermCount];

  template <int kTerm = 0>
  __device__ __forceinline__ void replace(SumSet needs, Pair in, Pair out) {
    if (needs.has(kTerm)) sums[kTerm] += term<kTerm>(in) - term<kTerm>(out);
    if constexpr (kTerm + 1 < kTermCount) replace<kTerm + 1>(needs, in, out);
  }
};

struct WindowSums {
  const Columns& boxes;
  const Pass& pass;
  size_t sample;

  NEPHOS_INLINE double operator[](int sum) const {
    return sum < kTermCount ? boxes.sums[sum] : pass.histogram_sums[sum - kTermCount][sample];
  }
};

// One warp sums a row in place. Each lane takes an odd number of columns, and so banks of its own.
__device__ void prefix_sum(double* row) {
  const int lane = int(threadIdx.x) % kWarp, share = int(blockDim.x) / kWarp;
  double* mine = row + lane * share;
  double own = 0;
  for (int i = 0; i < share; ++i) own += mine[i];
  double running = own;
  for (int distance = 1; distance < kWarp; distance *= 2) {
    const double before = __shfl_up_sync(kAllLanes, running, distance);
    if (lane >= distance) running += before;
  }
  running -= own;
  for (int i = 0; i < share; ++i) mine[i] = running += mine[i];
}

// The sums of the `width` columns that start at this thread's.
__device__ __forceinline__ Columns across(const Columns& columns, SumSet needs, int width, double* shared) {
  const int x = int(threadIdx.x), threads = int(blockDim.x), last = lesser(x + width, threads) - 1;
  int rows = 0;
#pragma unroll
  for (int t = 0; t < kTermCount; ++t) {
    if (needs.has(t)) shared[rows++ * threads + x] = columns.sums[t];
  }
  __syncthreads();
  for (int row = x / kWarp; row < rows; row += threads / kWarp) prefix_sum(shared + row * threads);
  __syncthreads();
  Columns boxes{};
#pragma unroll
  for (int t = 0; t < kTermCount; ++t) {
    if (!needs.has(t)) continue;
    boxes.sums[t] = shared[last] - shared[x] + columns.sums[t];
    shared += threads;
  }
  __syncthreads();
  return boxes;
}

__device__ __forceinline__ void add_direction(const Pass& pass, const FormulaJob& job, const WindowSums& sums, Level centre) {
  const size_t plane = pass.grid.size();
  const bool has_pairs = sums[kPairs] > 0;
  const auto accumulate = [&](int slot, double value) {
    const double total = (job.first ? 0 : job.totals[slot * plane + sums.sample]) + (has_pairs ? value : 0);
    if (!job.last) job.totals[slot * plane + sums.sample] = total;
    return total;
  };
  const double weight = direction_weight(accumulate(0, 1), centre);
  for (int i = 0; i < job.output_count; ++i) {
    const Probe::Output output = job.outputs[i];
    const double total = accumulate(i + 1, evaluate(output.formula, sums, pass.levels.levels));
    if (job.last) job.features[output.plane * plane + sums.sample] = weighted_feature(total, weight);
  }
}

__global__ __launch_bounds__(kMaxThreads, 1) void slide_boxes(const Pass pass, const FormulaJob job, int positions) {
  extern __shared__ double shared[];
  const Grid grid = pass.grid;
  const Rect anchors = pass.window.anchors;
  const int windows = int(blockDim.x) - anchors.cols + 1;  // that lie whole within a block
  const int position = int(blockIdx.y) * windows + int(threadIdx.x), x = grid.x + anchors.x + position;
  const bool reads = position < positions - 1 + anchors.cols;
  const bool writes = int(threadIdx.x) < windows && position < positions && position % grid.step == 0;
  const auto pair = [&](int y) {
    const Offset offset = pass.window.offset;
    return reads ? Pair::of(pass.levels(x, y), pass.levels(x + offset.dx, y + offset.dy), pass.levels.levels) : Pair{};
  };

  const int first = int(blockIdx.x) * pass.segment_rows(), end = lesser(first + pass.segment_rows(), grid.rows);
  int top = grid.y + first * grid.step + anchors.y;
  Columns columns{};
  for (int y = top; y < top + anchors.rows; ++y) columns.replace(job.needs, pair(y), {});
  for (int row = first; row < end; ++row) {
    const int y = grid.y + row * grid.step;
    for (; top < y + anchors.y; ++top) columns.replace(job.needs, pair(top + anchors.rows), pair(top));
    const Columns boxes = across(columns, job.needs, anchors.cols, shared);
    if (!writes) continue;
    add_direction(pass, job, {boxes, pass, size_t(row) * grid.cols + position / grid.step}, pass.levels(grid.x + position, y));
  }
}

}  // namespace

void box_features(const Pass& pass, const FormulaJob& job, const Stream& stream) {
  const int width = pass.window.anchors.cols, positions = pass.grid.extent().cols;
  const int threads = lesser((greater(divide_up(3 * width, kWarp), 7) | 1) * kWarp, kMaxThreads);
  const size_t terms = std::popcount(job.needs.bits & ((1U << kTermCount) - 1));
  check(cudaFuncSetAttribute(slide_boxes, cudaFuncAttributeMaxDynamicSharedMemorySize, kTermCount * kMaxThreads * sizeof(double)));
  stream.launch(slide_boxes, dim3(pass.segments(), divide_up(positions, threads - width + 1)), threads,
                terms * threads * sizeof(double), pass, job, positions);
}

}  // namespace nephos::gpu
