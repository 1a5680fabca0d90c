// A warp slides one histogram down a segment of one column of windows, and its lanes share each row of pairs.
//
// An atomic step returns the count that it changed, and so what it adds to the sums. In whatever order the
// steps come, those changes add up to the same integers.
#include "gpu/histogram.cuh"
#include "gpu/warp.cuh"

namespace nephos::gpu {
namespace {

constexpr int kWarps = 4;

// Many bins would take too long to search for their peak. Then the counts are followed by how many bins have
// reached each height, and the peak is the greatest height that any has.
__host__ __device__ bool counts_heights(const SlideJob& job) { return job.peak && job.bins > 1024; }

__host__ __device__ int words_of(const SlideJob& job) {
  return job.bins + (counts_heights(job) ? 2 * job.width() * job.pass.window.anchors.rows + 1 : 0);
}

class WarpCounter {
 public:
  __device__ WarpCounter(const SlideJob& job, uint32_t* counts) : job_(job), counts_(counts) {
    for (int i = lane(); i < words_of(job); i += kWarp) counts[i] = 0;
    __syncwarp();
  }

  // Either row may be null. Bin 0, of the invalid pairs, is not counted.
  __device__ __forceinline__ void replace_row(const uint16_t* in, const uint16_t* out) {
    constexpr int kBatch = 4;  // whose steps are in flight together
    for (int first = lane(); first < job_.width(); first += kBatch * kWarp) {
      int gains[kBatch], loses[kBatch];
      uint32_t more[kBatch], fewer[kBatch];
#pragma unroll
      for (int k = 0, i = first; k < kBatch; ++k, i += kWarp) {
        gains[k] = in && i < job_.width() ? __ldg(in + i) : 0,
        loses[k] = out && i < job_.width() ? __ldg(out + i) : 0;
      }
#pragma unroll
      for (int k = 0; k < kBatch; ++k) {
        if (gains[k] == loses[k]) gains[k] = loses[k] = 0;
        if (loses[k]) fewer[k] = atomicSub(counts_ + loses[k], 1) - 1;
        if (gains[k]) more[k] = atomicAdd(counts_ + gains[k], 1);
      }
#pragma unroll
      for (int k = 0; k < kBatch; ++k) {
        if (loses[k]) account(-1, loses[k], fewer[k]);
        if (gains[k]) account(1, gains[k], more[k]);
      }
    }
  }

  __device__ __forceinline__ void store(size_t sample) {
    if (job_.bits) {
      const int64_t bits = warp_sum(bits_);
      const int entries = warp_sum(entries_);
      if (lane() == 0) job_.bits[sample] = double(__ldg(job_.count_bits + entries) - bits) / kBitsUnit;
    }
    if (job_.squares) {
      const int64_t squares = warp_sum(squares_);
      if (lane() == 0) job_.squares[sample] = double(squares);
    }
    if (job_.peak) {
      __syncwarp();
      peak_ = counts_heights(job_) ? greatest_height() : greatest_count();
      __syncwarp();
      if (lane() == 0) job_.peak[sample] = peak_;
    }
  }

 private:
  // For a step between `count` and one more.
  __device__ __forceinline__ void account(int sign, int bin, uint32_t count) {
    entries_ += sign;
    bits_ += sign * __ldg(job_.count_steps + count);
    squares_ += sign * int((2 * count + 1) << job_.doubled(bin));
    if (!counts_heights(job_)) return;
    const int height = int(count + 1) << job_.doubled(bin);
    atomicAdd(counts_ + job_.bins + height, sign);
    peak_ = greater(peak_, height);
  }

  // Atomic steps pass the first cache by, so these reads must too.
  __device__ int word(int index) const { return int(static_cast<const volatile uint32_t*>(counts_)[index]); }

  __device__ int greatest_count() const {
    int most = 0;
    for (int bin = lane(); bin < job_.bins; bin += kWarp)
      most = greater(most, word(bin) << job_.doubled(bin));
    return int(warp_max(float(most)));  // exact: counts are under 2^24
  }

  __device__ int greatest_height() const {
    for (int top = int(warp_max(float(peak_)));; top -= kWarp) {
      const int height = top - lane();
      if (const unsigned reached = __ballot_sync(kAllLanes, height <= 0 || word(job_.bins + height) > 0))
        return top - (__ffs(int(reached)) - 1);
    }
  }

  const SlideJob& job_;
  uint32_t* counts_;
  // This lane's shares of the sums.
  int entries_ = 0;
  int64_t bits_ = 0, squares_ = 0;
  int peak_ = 0;  // the last window's, or a greater height that this lane has seen since
};

// `storage` is unused if the counts are in shared memory.
template <bool kShared>
__global__ __launch_bounds__(kWarps* kWarp) void slide(const SlideJob job, uint32_t* storage) {
  extern __shared__ uint32_t shared[];
  const Grid grid = job.pass.grid;
  const int height = job.pass.window.anchors.rows, tasks = grid.cols * job.pass.segments();
  const int warp = int(blockIdx.x * kWarps + threadIdx.x / kWarp), warps = int(gridDim.x) * kWarps;
  WarpCounter counter(
      job, kShared ? shared + threadIdx.x / kWarp * words_of(job) : storage + size_t(warp) * words_of(job));
  for (int task = warp; task < tasks; task += warps) {
    const int column = task % grid.cols, first = task / grid.cols * job.pass.segment_rows();
    int top = first * grid.step;
    for (int y = top; y < top + height; ++y) counter.replace_row(job.row(column, y), nullptr);
    for (int sample = first; sample < lesser(first + job.pass.segment_rows(), grid.rows); ++sample) {
      for (; top < sample * grid.step; ++top)
        counter.replace_row(job.row(column, top + height), job.row(column, top));
      counter.store(size_t(sample) * grid.cols + column);
    }
    for (int y = top; task + warps < tasks && y < top + height; ++y)
      counter.replace_row(nullptr, job.row(column, y));
  }
}

}  // namespace

void slide_by_warps(const SlideJob& job, Buffer<uint32_t>& storage, size_t memory, const Stream& stream) {
  const size_t block_bytes = size_t(kWarps) * words_of(job) * sizeof(uint32_t);
  const size_t tasks = divide_up(job.pass.grid.cols * job.pass.segments(), kWarps);
  if (block_bytes <= kSharedBytes)
    return stream.launch(slide<true>, tasks, kWarps * kWarp, block_bytes, job, nullptr);

  const size_t resident = size_t(8) * stream.attribute(cudaDevAttrMultiProcessorCount);
  const size_t blocks = lesser(lesser(tasks, resident), greater<size_t>(memory / block_bytes, 1));
  stream.launch(slide<false>, blocks, kWarps * kWarp, 0, job,
                storage.reserve(blocks * kWarps * words_of(job)));
}

}  // namespace nephos::gpu
