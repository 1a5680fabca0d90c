// Each thread slides its own histogram down a segment of one column of windows.
#include "gpu/texture.cuh"

namespace nephos::gpu {
namespace {

constexpr int kBinThreads = 256;
constexpr size_t kSharedBytes = 48 << 10;

// The bins of the pairs under a grid's windows: a row for each row of them, with entries_per_pair() to a
// pair.
struct BinPlane {
  uint16_t* data;
  int pitch, rows, entries;
};

__global__ void find_bins(Pass pass, Histogram histogram, BinPlane plane) {
  const int column = int(blockIdx.y * kBinThreads + threadIdx.x);
  if (column * plane.entries >= plane.pitch) return;
  const int x = pass.grid.x + pass.window.anchors.x + column,
            y = pass.grid.y + pass.window.anchors.y + int(blockIdx.x);
  const Level a = pass.levels(x, y), b = pass.levels(x + pass.window.offset.dx, y + pass.window.offset.dy);
  uint16_t* out = plane.data + size_t(blockIdx.x) * plane.pitch + column * plane.entries;
  out[0] = bin(histogram, a, b, pass.levels.levels);
  if (plane.entries == 2) out[1] = bin(histogram, b, a, pass.levels.levels);
}

struct SlideJob {
  Pass pass;
  BinPlane plane;
  int bins, diagonal;
  int counts;  // in one thread's storage
  const int64_t *count_bits, *count_steps;
  void* storage;                  // if not in shared memory
  double *squares, *bits, *peak;  // null where not wanted
};

// Each set includes the one before, which saves no time worth another kernel.
enum class Sums { kBits, kSquares, kPeak };

// The window is always full: it starts with invalid pairs, in bin 0, which store() discounts. So every update
// replaces one entry by another, without a branch.
template <class Count, class Square, Sums kSums>
class Counter {
 public:
  __device__ Counter(const SlideJob& job, Count* warp_storage, int entries)
      : job_(job), counts_(warp_storage + threadIdx.x), entries_(entries), bits_(job.count_bits[entries]) {
    for (int i = 0; i < job.counts; ++i) at(i) = 0;
    at(0) = Count(entries);
    squares_ = Square(entries) * entries;
  }

  // `in` and `out` give the bins of a row of pairs.
  template <class In, class Out>
  __device__ __forceinline__ void replace_row(In in, Out out, int count) {
    replace_batches<1>(in, out, replace_batches<4>(in, out, replace_batches<10>(in, out, 0, count), count),
                       count);
  }

  __device__ void store(size_t sample) const {
    const int invalid = at(0);
    if (job_.bits) {
      job_.bits[sample] =
          double(__ldg(job_.count_bits + entries_ - invalid) - (bits_ - __ldg(job_.count_bits + invalid))) /
          kBitsUnit;
    }
    if (kSums >= Sums::kSquares && job_.squares)
      job_.squares[sample] = double(squares_ - Square(invalid) * invalid);
    if (kSums == Sums::kPeak) job_.peak[sample] = node(1);
  }

 private:
  __device__ __forceinline__ Count& at(int index) const { return counts_[index * kWarp]; }
  __device__ __forceinline__ int doubled(int bin) const {
    return unsigned(bin - 1) < unsigned(job_.diagonal);
  }

  // Reading a batch of bins first keeps their latency out of the chain of updates. Returns where it stopped.
  template <int kBatch, class In, class Out>
  __device__ __forceinline__ int replace_batches(In in, Out out, int first, int count) {
#pragma unroll 1
    for (; first + kBatch <= count; first += kBatch) {
      int gains[kBatch], loses[kBatch];
#pragma unroll
      for (int k = 0; k < kBatch; ++k) gains[k] = in(first + k), loses[k] = out(first + k);
#pragma unroll
      for (int k = 0; k < kBatch; ++k) replace(gains[k], loses[k]);
    }
    return first;
  }

  __device__ __forceinline__ void replace(int gains, int loses) {
    // Both reads are in flight together.
    const unsigned fewer = at(loses) - 1, other = at(gains), more = gains == loses ? fewer : other;
    at(loses) = Count(fewer);
    at(gains) = Count(more + 1);
    bits_ += __ldg(job_.count_steps + more) - __ldg(job_.count_steps + fewer);
    if (kSums >= Sums::kSquares)
      squares_ += int((2 * more + 1) << doubled(gains)) - int((2 * fewer + 1) << doubled(loses));
    if (kSums == Sums::kPeak && gains != loses) replay(loses), replay(gains);
  }

  // A tournament tree: node n holds the larger of nodes 2n and 2n + 1, and the bins are its leaves.
  __device__ int node(int n) const {
    const int bin = n - job_.bins;
    return bin < 0 ? at(job_.bins + n) : bin == 0 ? 0 : at(bin) << doubled(bin);
  }
  __device__ void replay(int bin) {
    for (int n = (job_.bins + bin) / 2; n > 0; n /= 2) {
      const int peak = greater(node(2 * n), node(2 * n + 1));
      if (peak == node(n)) return;
      at(job_.bins + n) = Count(peak);
    }
  }

  const SlideJob& job_;
  Count* counts_;
  int entries_;
  int64_t bits_;
  Square squares_;
};

// A block is one warp, which takes 32 columns of one segment at a time.
template <class Count, class Square, Sums kSums, bool kShared>
__global__ void slide(const SlideJob job) {
  extern __shared__ uint32_t shared[];
  const Grid grid = job.pass.grid;
  const int width = job.pass.window.anchors.cols * job.plane.entries, height = job.pass.window.anchors.rows;
  Count* storage = kShared ? reinterpret_cast<Count*>(shared)
                           : static_cast<Count*>(job.storage) + size_t(blockIdx.x) * job.counts * kWarp;
  Counter<Count, Square, kSums> counter(job, storage, width * height);
  const int across = divide_up(grid.cols, kWarp), tasks = across * job.pass.segments();
  for (int task = int(blockIdx.x); task < tasks; task += int(gridDim.x)) {
    const int column = task % across * kWarp + int(threadIdx.x),
              first = task / across * job.pass.segment_rows();
    if (column >= grid.cols) continue;
    const auto row = [&](int y) {
      return [bins = job.plane.data + size_t(y) * job.plane.pitch +
                     column * grid.step * job.plane.entries](int i) { return __ldg(bins + i); };
    };
    const auto invalid = [](int) { return 0; };
    int top = first * grid.step;
    for (int y = top; y < top + height; ++y) counter.replace_row(row(y), invalid, width);
    for (int sample = first; sample < lesser(first + job.pass.segment_rows(), grid.rows); ++sample) {
      for (; top < sample * grid.step; ++top) counter.replace_row(row(top + height), row(top), width);
      counter.store(size_t(sample) * grid.cols + column);
    }
    if (task + int(gridDim.x) >= tasks) return;
    for (int y = top; y < top + height; ++y) counter.replace_row(invalid, row(y), width);
  }
}

template <class Count, class Square, Sums kSums>
void launch_slide(SlideJob job, Buffer<std::byte>& storage, size_t memory, const Stream& stream) {
  job.counts = job.bins * (kSums == Sums::kPeak ? 2 : 1);
  const size_t warp_bytes = size_t(job.counts) * kWarp * sizeof(Count);
  const size_t tasks = size_t(divide_up(job.pass.grid.cols, kWarp)) * job.pass.segments();
  if (warp_bytes <= kSharedBytes)
    return stream.launch(slide<Count, Square, kSums, true>, tasks, kWarp, warp_bytes, job);

  const size_t resident = size_t(16) * stream.attribute(cudaDevAttrMultiProcessorCount);
  const size_t warps = lesser(lesser(tasks, resident), greater<size_t>(memory / warp_bytes, 1));
  job.storage = storage.reserve(warps * warp_bytes);
  stream.launch(slide<Count, Square, kSums, false>, warps, kWarp, 0, job);
}

template <class Count, class Square>
auto launcher(const SlideJob& job) {
  if (job.peak) return launch_slide<Count, Square, Sums::kPeak>;
  return job.squares ? launch_slide<Count, Square, Sums::kSquares> : launch_slide<Count, Square, Sums::kBits>;
}

}  // namespace

void slide_histogram(const Pass& pass, HistogramSums sums, HistogramBuffers& buffers, size_t memory,
                     const Stream& stream) {
  const Rect extent = pass.grid.extent(), anchors = pass.window.anchors;
  const int cols = extent.cols - 1 + anchors.cols, entries = entries_per_pair(sums.histogram),
            levels = pass.levels.levels;
  // Room for every offset's pairs, so that the buffer is not allocated again for the next.
  const BinPlane plane{buffers.bins.reserve(2 * pass.levels.rect.area()), cols * entries,
                       extent.rows - 1 + anchors.rows, entries};
  stream.launch(find_bins, dim3(plane.rows, divide_up(cols, kBinThreads)), kBinThreads, 0, pass,
                sums.histogram, plane);

  const auto output = [&](Sum sum) {
    return sum == kNoSum ? nullptr : pass.histogram_sums[sum - kTermCount];
  };
  const SlideJob job{pass,
                     plane,
                     bin_count(sums.histogram, levels),
                     diagonal_bins(sums.histogram, levels),
                     0,
                     buffers.count_bits.data(),
                     buffers.count_steps.data(),
                     nullptr,
                     output(sums.squares),
                     output(sums.bits),
                     output(sums.peak)};
  const auto launch =
      fits_short_counts(anchors) ? launcher<uint16_t, uint32_t>(job) : launcher<uint32_t, int64_t>(job);
  launch(job, buffers.counts, memory, stream);
}

}  // namespace nephos::gpu
