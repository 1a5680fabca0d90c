// How an output is cut so that the buffers fit in the memory allowed.
#pragma once

#include <optional>

#include "pipeline/raster/operation.h"

namespace nephos {

struct ChunkBudget {
  size_t memory;        // for one engine
  size_t input_bytes;   // a pixel of a block
  size_t output_bytes;  // a sample, over all the layers written
};

// The side of the output's tiles: 256, or less where the work for one tile would not fit.
int tile_side(const Operation& operation, const ChunkBudget& budget);

// Hands out rectangles of whole blocks that cover cols × rows samples. They span the width where they can,
// which is the order in which stripped and JPEG inputs are cheap to read.
class ChunkQueue {
 public:
  ChunkQueue(const Operation& operation, const ChunkBudget& budget, int cols, int rows, const Rect& block);

  // About that many samples, but one block at least and no more than fit.
  std::optional<Rect> take(size_t samples);
  size_t samples_left() const { return left_; }

 private:
  Rect whole_, block_, largest_;
  int x_ = 0, y_ = 0;
  size_t left_;
};

}  // namespace nephos
