// Each thread slides its own histogram down a segment of one column of windows.
#include "gpu/texture.cuh"

namespace nephos::gpu {
namespace {

constexpr int kBinThreads = 256;
constexpr size_t kSharedBytes = 48 << 10;

// The bins of the pairs under a grid's windows: a row for each row of them, with entries_per_pair() to a pair.
struct BinPlane {
  uint16_t* data;
  int pitch, rows, entries;
};

__global__ void find_bins(Pass pass, Histogram histogram, BinPlane plane) {
  const int column = int(blockIdx.y * kBinThreads + threadIdx.x);
  if (column * plane.entries >= plane.pitch) return;
  const int x = pass.grid.x + pass.window.anchors.x + column, y = pass.grid.y + pass.window.anchors.y + int(blockIdx.x);
  const Level a = pass.levels(x, y), b = pass.levels(x + pass.window.offset.dx, y + pass.window.offset.dy);
  uint16_t* out = plane.data + size_t(blockIdx.x) * plane.pitch + column * plane.entries;
  out[0] = bin(histogram, a, b, pass.levels.levels);
  if (plane.entries == 2) out[1] = bin(histogram, b, a, pass.levels.levels);
}

struct SlideJob {
  Pass pass;
  BinPlane plane;
  int bins, diagonal;
  int words;  // of one thread's storage
  const int64_t* count_bits;
  uint32_t* storage;              // if not in shared memory
  double *squares, *bits, *peak;  // null where not wanted
};

template <class Count, bool kPeak>
class Counter {
 public:
  // A warp's words are interleaved, so that each thread keeps to one bank.
  __device__ Counter(const SlideJob& job, uint32_t* warp_storage) : job_(job), words_(warp_storage + threadIdx.x) {
    for (int word = 0; word < job.words; ++word) words_[word * kWarp] = 0;
  }

  // Takes one row of a window in and another out; either may be null.
  __device__ __forceinline__ void replace_row(const uint16_t* __restrict__ in, const uint16_t* __restrict__ out, int count) {
#pragma unroll 4
    for (int i = 0; i < count; ++i) {
      const int gains = in ? __ldg(in + i) : 0, loses = out ? __ldg(out + i) : 0;
      const bool up = gains != loses && gains != 0, down = gains != loses && loses != 0;
      // The bins differ, so both reads can be in flight together.
      const int more = up ? at(gains) : 0, fewer = down ? at(loses) - 1 : 0;
      if (up) change(gains, more, +1);
      if (down) change(loses, fewer, -1);
    }
  }

  __device__ void store(size_t sample) const {
    if (job_.squares) job_.squares[sample] = double(squares_);
    if (job_.bits) job_.bits[sample] = double(__ldg(job_.count_bits + entries_) - bits_) / kBitsUnit;
    if (kPeak) job_.peak[sample] = node(1);
  }

 private:
  __device__ __forceinline__ Count& at(unsigned index) const {
    constexpr unsigned kPerWord = sizeof(uint32_t) / sizeof(Count);
    return reinterpret_cast<Count*>(words_ + index / kPerWord * kWarp)[index % kPerWord];
  }

  // Moves a bin's count between `lower` and one more, up or down.
  __device__ __forceinline__ void change(int bin, int lower, int sign) {
    at(bin) = Count(lower + (sign > 0));
    entries_ += sign;
    squares_ += sign * ((2 * lower + 1) << (bin <= job_.diagonal));
    if (job_.bits) bits_ += sign * (__ldg(job_.count_bits + lower + 1) - __ldg(job_.count_bits + lower));
    if (kPeak) replay(bin);
  }

  // A tournament tree: node n holds the larger of nodes 2n and 2n + 1, and the bins are its leaves.
  __device__ int node(int n) const {
    const int bin = n - job_.bins;
    return bin < 0 ? at(job_.bins + n) : at(bin) << (bin <= job_.diagonal);
  }
  __device__ void replay(int bin) {
    for (int n = (job_.bins + bin) / 2; n > 0; n /= 2) {
      const int peak = greater(node(2 * n), node(2 * n + 1));
      if (peak == node(n)) return;
      at(job_.bins + n) = Count(peak);
    }
  }

  const SlideJob& job_;
  uint32_t* words_;
  int entries_ = 0;
  int64_t squares_ = 0, bits_ = 0;
};

// A block is one warp, which takes 32 columns of one segment at a time.
template <class Count, bool kPeak, bool kShared>
__global__ void slide(const SlideJob job) {
  extern __shared__ uint32_t shared[];
  Counter<Count, kPeak> counter(job, kShared ? shared : job.storage + size_t(blockIdx.x) * job.words * kWarp);
  const Grid grid = job.pass.grid;
  const int width = job.pass.window.anchors.cols * job.plane.entries, height = job.pass.window.anchors.rows;
  const int across = divide_up(grid.cols, kWarp), tasks = across * job.pass.segments();
  for (int task = int(blockIdx.x); task < tasks; task += int(gridDim.x)) {
    const int column = task % across * kWarp + int(threadIdx.x), first = task / across * job.pass.segment_rows();
    if (column >= grid.cols) continue;
    const auto row = [&](int y) { return job.plane.data + size_t(y) * job.plane.pitch + column * grid.step * job.plane.entries; };
    int top = first * grid.step;
    for (int y = top; y < top + height; ++y) counter.replace_row(row(y), nullptr, width);
    for (int sample = first; sample < lesser(first + job.pass.segment_rows(), grid.rows); ++sample) {
      for (; top < sample * grid.step; ++top) counter.replace_row(row(top + height), row(top), width);
      counter.store(size_t(sample) * grid.cols + column);
    }
    if (task + int(gridDim.x) >= tasks) return;
    for (int y = top; y < top + height; ++y) counter.replace_row(nullptr, row(y), width);
  }
}

template <class Count, bool kPeak>
void launch_slide(SlideJob job, Buffer<uint32_t>& storage, size_t memory, const Stream& stream) {
  job.words = divide_up(job.bins * (kPeak ? 2 : 1) * int(sizeof(Count)), int(sizeof(uint32_t)));
  const size_t warp_bytes = size_t(job.words) * kWarp * sizeof(uint32_t);
  const size_t tasks = size_t(divide_up(job.pass.grid.cols, kWarp)) * job.pass.segments();
  if (warp_bytes <= kSharedBytes) return stream.launch(slide<Count, kPeak, true>, tasks, kWarp, warp_bytes, job);

  const size_t resident = size_t(16) * stream.attribute(cudaDevAttrMultiProcessorCount);
  const size_t warps = lesser(lesser(tasks, resident), greater<size_t>(memory / warp_bytes, 1));
  job.storage = storage.reserve(warps * job.words * kWarp);
  stream.launch(slide<Count, kPeak, false>, warps, kWarp, 0, job);
}

}  // namespace

void slide_histogram(const Pass& pass, HistogramSums sums, HistogramBuffers& buffers, size_t memory,
                     const Stream& stream) {
  const Rect extent = pass.grid.extent(), anchors = pass.window.anchors;
  const int cols = extent.cols - 1 + anchors.cols, entries = entries_per_pair(sums.histogram), levels = pass.levels.levels;
  // Room for every offset's pairs, so that the buffer is not allocated again for the next.
  const BinPlane plane{buffers.bins.reserve(2 * pass.levels.rect.area()), cols * entries, extent.rows - 1 + anchors.rows, entries};
  stream.launch(find_bins, dim3(plane.rows, divide_up(cols, kBinThreads)), kBinThreads, 0, pass, sums.histogram, plane);

  const auto output = [&](Sum sum) { return sum == kNoSum ? nullptr : pass.histogram_sums[sum - kTermCount]; };
  const SlideJob job{pass, plane, bin_count(sums.histogram, levels), diagonal_bins(sums.histogram, levels), 0,
                     buffers.count_bits.data(), nullptr, output(sums.squares), output(sums.bits), output(sums.peak)};
  const auto launch = fits_short_counts(anchors) ? (job.peak ? launch_slide<uint16_t, true> : launch_slide<uint16_t, false>)
                                                 : (job.peak ? launch_slide<uint32_t, true> : launch_slide<uint32_t, false>);
  launch(job, buffers.counts, memory, stream);
}

}  // namespace nephos::gpu
