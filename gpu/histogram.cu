// Finds the bins of a pass's pairs, and chooses the kernel that slides their histograms.
#include "gpu/histogram.cuh"

namespace nephos::gpu {
namespace {

constexpr int kBinThreads = 256;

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
                     buffers.count_bits.data(),
                     buffers.count_steps.data(),
                     output(sums.squares),
                     output(sums.bits),
                     output(sums.peak)};
  suits_threads(job) ? slide_by_threads(job, stream) : slide_by_warps(job, buffers.counts, memory, stream);
}

}  // namespace nephos::gpu
