// A computation from one image to several, block by block. The writer and the ITK filter both run these.
#pragma once

#include <cmath>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/block.h"
#include "geo/output/layer.h"

namespace nephos {

// Computes the layers that are wanted at the grid's samples, from a block that holds their surroundings.
using Engine = std::function<void(const Block& block, const Grid& grid, std::span<const LayerPixels> layers)>;

struct Operation {
  static constexpr int kMaxStep = 256;

  std::vector<int> bands;  // that it reads
  Radius reach;
  int step = 1;
  std::vector<Layer> layers;
  std::vector<Engine> engines;  // these can work at the same time
  // What the engines take of the host's memory: whatever the block, and for each of its pixels.
  size_t own_memory = 0, own_bytes_per_pixel = 0;
  bool all_ranks_together = false;  // on each block, through one engine; otherwise they share out the blocks

  // The input pixels on which the output's are centred.
  Grid grid(const Rect& input) const {
    const int first = (step - 1) / 2;
    return {first, first, divide_up(input.cols - first, step), divide_up(input.rows - first, step), step};
  }
};

}  // namespace nephos
