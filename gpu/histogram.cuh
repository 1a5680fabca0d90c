// What the two kernels that slide histograms share.
#pragma once

#include "gpu/texture.cuh"

namespace nephos::gpu {

// The bins of the pairs under a grid's windows: a row for each row of them, with entries_per_pair() to a
// pair.
struct BinPlane {
  uint16_t* data;
  int pitch, rows, entries;
};

struct SlideJob {
  Pass pass;
  BinPlane plane;
  int bins, diagonal;
  const int64_t *count_bits, *count_steps;
  double *squares, *bits, *peak;  // null where not wanted

  // Entries in a row of a window.
  __host__ __device__ int width() const { return pass.window.anchors.cols * plane.entries; }
  // Those of row `y` of the plane, for a column of windows.
  __device__ const uint16_t* row(int column, int y) const {
    return plane.data + size_t(y) * plane.pitch + column * pass.grid.step * plane.entries;
  }
  __device__ int doubled(int bin) const { return unsigned(bin - 1) < unsigned(diagonal); }
};

// Whether the windows are narrow, their bins few and no peak is wanted.
bool suits_threads(const SlideJob& job);
void slide_by_threads(const SlideJob& job, const Stream& stream);

// `memory` bounds the histograms that do not fit in shared memory, which go in `storage`.
void slide_by_warps(const SlideJob& job, Buffer<uint32_t>& storage, size_t memory, const Stream& stream);

}  // namespace nephos::gpu
