// Each thread slides one column's sums down a segment. A prefix sum across the block turns them into window
// sums, at a cost that does not depend on the radius, and the formulas follow at once.
#include "gpu/texture.cuh"
#include "gpu/warp.cuh"

namespace nephos::gpu {
namespace {

// A block has an odd number of warps: each lane of a prefix sum then takes columns in banks of its own. The
// widest window has 511 columns, and the terms of the wide block still fit 64 KiB of shared memory.
constexpr int kNarrow = 9 * kWarp, kWide = 21 * kWarp;

// Keeps the compiler from computing ahead what a uniform branch may not need.
__device__ __forceinline__ void do_not_hoist() { asm volatile("" ::: "memory"); }

// [term][column], after a column of zeros.
template <int kThreads>
using Prefixes = double[kTermCount][kThreads + 1];

template <int kTerm = 0>
__device__ __forceinline__ void replace(double (&columns)[kTermCount], SumSet needs, Pair in, Pair out,
                                        double* published, int pitch) {
  if (needs.has(kTerm)) {
    do_not_hoist();
    published[kTerm * pitch] = columns[kTerm] += term<kTerm>(in) - term<kTerm>(out);
  }
  if constexpr (kTerm + 1 < kTermCount) replace<kTerm + 1>(columns, needs, in, out, published, pitch);
}

// One warp sums a row in place.
template <int kShare>
__device__ __forceinline__ void prefix_sum(double* row) {
  double* mine = row + lane() * kShare;
  double own = 0;
#pragma unroll
  for (int i = 0; i < kShare; ++i) own += mine[i];
  double running = own;
#pragma unroll
  for (int distance = 1; distance < kWarp; distance *= 2) {
    const double before = __shfl_up_sync(kAllLanes, running, distance);
    if (lane() >= distance) running += before;
  }
  running -= own;
#pragma unroll
  for (int i = 0; i < kShare; ++i) mine[i] = running += mine[i];
}

struct WindowSums {
  const double *before, *last;  // the first term's prefix sums, at the window's ends
  int pitch;
  const Pass& pass;
  size_t sample;

  NEPHOS_INLINE double operator[](int sum) const {
    return sum < kTermCount ? last[sum * pitch] - before[sum * pitch]
                            : pass.histogram_sums[sum - kTermCount][sample];
  }
};

__device__ __forceinline__ void add_direction(const Pass& pass, const FormulaJob& job, const WindowSums& sums,
                                              Level centre) {
  const size_t plane = pass.grid.size();
  const bool has_pairs = sums[kPairs] > 0, alone = job.first && job.last;
  const auto accumulate = [&](int slot, double value) {
    double total = 0;
    if (!job.first) total = job.totals[slot * plane + sums.sample];
    total += has_pairs ? value : 0;
    if (!job.last) job.totals[slot * plane + sums.sample] = total;
    return total;
  };
  const double weight = alone ? direction_weight(1, has_pairs ? centre : kInvalidLevel)
                              : direction_weight(accumulate(0, 1), centre);
#pragma unroll 1
  for (int i = 0; i < job.output_count; ++i) {
    do_not_hoist();
    const FeatureGroup::Output output = job.outputs[i];
    const double total = accumulate(i + 1, evaluate(output.formula, sums, pass.levels.levels));
    if (job.last) job.features[output.plane * plane + sums.sample] = weighted_feature(total, weight);
  }
}

template <int kThreads>
constexpr int kResident = kThreads == kNarrow ? 4 : 1;  // blocks on a multiprocessor

template <int kThreads>
__global__ __launch_bounds__(kThreads,
                             kResident<kThreads>) void slide_boxes(const Pass pass, const FormulaJob job,
                                                                   int positions, int segment_rows) {
  extern __shared__ double shared[];
  auto& prefixes = *reinterpret_cast<Prefixes<kThreads>*>(shared);
  const Grid grid = pass.grid;
  const Rect anchors = pass.window.anchors;
  const int thread = int(threadIdx.x),
            windows = kThreads - anchors.cols + 1;  // that lie whole within a block
  const int position = int(blockIdx.y) * windows + thread, column = position / grid.step;
  const bool writes = thread < windows && position < positions && position == column * grid.step;
  const int first = int(blockIdx.x) * segment_rows, end = lesser(first + segment_rows, grid.rows);
  if (thread < kTermCount) prefixes[thread][0] = 0;
  const int my_term = int(__fns(job.needs.bits & ((1U << kTermCount) - 1), 0, thread / kWarp + 1));
  const int my_other_term =
      int(__fns(job.needs.bits & ((1U << kTermCount) - 1), 0, (thread + kThreads) / kWarp + 1));

  // Threads past the last column repeat it; no window that is written includes them.
  const ptrdiff_t pitch = pass.levels.rect.cols,
                  partner = pass.window.offset.dy * pitch + pass.window.offset.dx;
  const int x = grid.x + anchors.x + lesser(position, positions + anchors.cols - 2),
            y = grid.y + first * grid.step;
  const Level* top = pass.levels.data + pass.levels.rect.index(x, y + anchors.y);
  const Level* bottom = top;
  const Level* centre = pass.levels.data + pass.levels.rect.index(grid.x + position, y);
  const auto next_pair = [&](const Level*& from) {
    const Pair pair = Pair::of(__ldg(from), __ldg(from + partner), pass.levels.levels);
    from += pitch;
    return pair;
  };

  double columns[kTermCount] = {};
  double* const published = &prefixes[0][thread + 1];
  for (int i = 0; i < anchors.rows; ++i)
    replace(columns, job.needs, next_pair(bottom), {}, published, kThreads + 1);
  for (int row = first; row < end; ++row, centre += pitch * grid.step) {
#pragma unroll 1
    for (int i = 0; row > first && i < grid.step; ++i)
      replace(columns, job.needs, next_pair(bottom), next_pair(top), published, kThreads + 1);
    __syncthreads();
    if (my_term >= 0) prefix_sum<kThreads / kWarp>(&prefixes[my_term][1]);
    if (my_other_term >= 0) prefix_sum<kThreads / kWarp>(&prefixes[my_other_term][1]);
    __syncthreads();
    if (writes) {
      add_direction(pass, job,
                    {&prefixes[0][thread], &prefixes[0][thread + anchors.cols], kThreads + 1, pass,
                     size_t(row) * grid.cols + column},
                    __ldg(centre));
    }
    __syncthreads();
  }
}

template <int kThreads>
void launch(const Pass& pass, const FormulaJob& job, const Stream& stream) {
  static_assert(2 * kThreads / kWarp >= kTermCount);
  const int positions = pass.grid.extent().cols, windows = kThreads - pass.window.anchors.cols + 1;
  check(cudaFuncSetAttribute(slide_boxes<kThreads>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             sizeof(Prefixes<kThreads>)));
  // Shorter segments, where the device would otherwise have room to spare in its last round of blocks.
  const int across = divide_up(positions, windows),
            room = kResident<kThreads> * stream.attribute(cudaDevAttrMultiProcessorCount);
  const int segment_rows = divide_up(pass.grid.rows, round_up(pass.segments() * across, room) / across);
  stream.launch(slide_boxes<kThreads>, dim3(divide_up(pass.grid.rows, segment_rows), across), kThreads,
                sizeof(Prefixes<kThreads>), pass, job, positions, segment_rows);
}

}  // namespace

void box_features(const Pass& pass, const FormulaJob& job, const Stream& stream) {
  (pass.window.anchors.cols <= kNarrow / 3 ? launch<kNarrow> : launch<kWide>)(pass, job, stream);
}

}  // namespace nephos::gpu
