// Each thread slides one window down a segment, with its own counts of the runs by level and by length.
#include "gpu/texture.cuh"

namespace nephos::gpu {
namespace {

constexpr int kThreads = 64;

// For each pixel under the windows: how far its run goes back, and how far on. Both are 0 where it is
// invalid.
__global__ void measure_runs(Pass pass, Rect under, ushort2* lengths) {
  const int column = int(blockIdx.y * blockDim.x + threadIdx.x), x = under.x + column,
            y = under.y + int(blockIdx.x);
  if (column >= under.cols) return;
  const auto [dx, dy] = pass.window.along;
  const int longest =
      lesser(longest_run(pass.window.anchors.cols, dx), longest_run(pass.window.anchors.rows, dy));
  const Level own = pass.levels(x, y);
  const auto length = [&](int sign) {
    int steps = 0;
    for (int px = x, py = y;
         own != kInvalidLevel && steps < longest && under.contains(px, py) && pass.levels(px, py) == own;
         px += sign * dx, py += sign * dy)
      ++steps;
    return uint16_t(steps);
  };
  lengths[under.index(x, y)] = {length(-1), length(1)};
}

struct RunJob {
  Pass pass;
  Rect under;
  const ushort2* lengths;
  const RunStep* steps;
  int pitch, bins;
  int32_t* storage;  // for the counts, or null if they fit in shared memory
};

struct Window {
  const RunJob& job;
  int32_t* counts;  // kThreads apart
  int left;
  int64_t terms[kRunTerms] = {}, level_squares = 0, length_squares = 0;
  int runs = 0;

  __device__ __forceinline__ void count(int bin, int change, int64_t& squares) {
    squares += 2 * change * counts[bin * kThreads] + 1;
    counts[bin * kThreads] += change;
  }

  // With kSign 1 the row enters at the bottom, and with −1 it leaves at the top.
  template <int kSign>
  __device__ __forceinline__ void change_row(int y, int height) {
    const Pass& pass = job.pass;
    const int width = pass.window.anchors.cols, towards = -kSign * pass.window.along.dx,
              longest = longest_run(height, pass.window.along.dy);
    const Level* levels = pass.levels.data + pass.levels.rect.index(left, y);
    const ushort2* lengths = job.lengths + job.under.index(left, y);
    for (int i = 0; i < width; ++i) {
      const ushort2 both = __ldg(lengths + i);
      const int room = towards < 0 ? i + 1 : width - i, level = __ldg(levels + i);
      const int place = lesser(lesser<int>(kSign > 0 ? both.x : both.y, longest),
                               abs(towards) == 1 ? room : longest_run(room, towards));
      if (place == 0) continue;
      const auto* step = reinterpret_cast<const longlong2*>(job.steps + level * job.pitch + place);
#pragma unroll
      for (int t = 0; t < kRunTerms / 2; ++t) {
        const longlong2 two = __ldg(step + t);
        terms[2 * t] += kSign * two.x, terms[2 * t + 1] += kSign * two.y;
      }
      count(pass.levels.levels + place, kSign, length_squares);
      if (place > 1) count(pass.levels.levels + place - 1, -kSign, length_squares);
      if (place == 1) count(level, kSign, level_squares), runs += kSign;
    }
  }

  __device__ __forceinline__ void store(size_t sample) const {
    const auto put = [&](int sum, double value) {
      if (double* plane = job.pass.histogram_sums[sum - kTermCount]) plane[sample] = value;
    };
#pragma unroll
    for (int t = 0; t < kRunTerms; ++t) put(kShort + t, double(terms[t]) / kRunUnit);
    put(kRuns, runs), put(kRunLevelSquares, double(level_squares)),
        put(kRunLengthSquares, double(length_squares));
  }
};

template <bool kShared>
__global__ __launch_bounds__(kThreads) void slide_runs(const RunJob job) {
  extern __shared__ int32_t shared_counts[];
  const Grid grid = job.pass.grid;
  const Rect anchors = job.pass.window.anchors;
  const int across = divide_up(grid.cols, kThreads), segment_rows = job.pass.segment_rows();
  int32_t* const counts =
      (kShared ? shared_counts : job.storage + size_t(blockIdx.x) * job.bins * kThreads) + threadIdx.x;
  for (int task = int(blockIdx.x); task < across * job.pass.segments(); task += int(gridDim.x)) {
    const int column = task % across * kThreads + int(threadIdx.x), first = task / across * segment_rows;
    if (column >= grid.cols) continue;
    for (int bin = 0; bin < job.bins; ++bin) counts[bin * kThreads] = 0;
    Window window{job, counts, grid.x + column * grid.step + anchors.x};
    int top = grid.y + first * grid.step + anchors.y;
    for (int i = 0; i < anchors.rows; ++i) window.change_row<1>(top + i, i + 1);
    for (int row = first; row < lesser(first + segment_rows, grid.rows); ++row) {
      for (int i = 0; row > first && i < grid.step; ++i, ++top)
        window.change_row<-1>(top, anchors.rows), window.change_row<1>(top + anchors.rows, anchors.rows);
      window.store(size_t(row) * grid.cols + column);
    }
  }
}

}  // namespace

void sum_runs(const Pass& pass, int table_pitch, HistogramBuffers& buffers, size_t memory,
              const Stream& stream) {
  const Rect anchors = pass.window.anchors, under = pass.grid.extent().padded({-anchors.x, -anchors.y});
  auto* lengths = reinterpret_cast<ushort2*>(buffers.bins.reserve(2 * pass.levels.rect.area()));
  stream.launch(measure_runs, dim3(under.rows, divide_up(under.cols, 256)), 256, 0, pass, under, lengths);

  RunJob job{pass,        under,
             lengths,     buffers.run_steps.data(),
             table_pitch, pass.levels.levels + greater(anchors.cols, anchors.rows) + 1,
             nullptr};
  const size_t bytes = sizeof(int32_t) * job.bins * kThreads,
               tasks = size_t(divide_up(pass.grid.cols, kThreads)) * pass.segments();
  if (bytes <= kSharedBytes) return stream.launch(slide_runs<true>, tasks, kThreads, bytes, job);
  const size_t blocks = lesser(tasks, greater<size_t>(memory / bytes, 1));
  job.storage = reinterpret_cast<int32_t*>(buffers.counts.reserve(blocks * job.bins * kThreads));
  stream.launch(slide_runs<false>, blocks, kThreads, 0, job);
}

}  // namespace nephos::gpu
