// One pass over a source, in which reading, computing and writing overlap, and each engine takes a chunk when
// it becomes free.
#pragma once

#include <optional>

#include "geo/scene/source.h"
#include "pipeline/raster/operation.h"

namespace nephos {

// Where the chunks of a pass come from, and where their results go. Several threads call both at once.
struct ChunkStream {
  // The next chunk, if any. `pace` is the samples a second that the engine which asks has managed, 0 at
  // first.
  std::function<std::optional<Rect>(double pace, size_t last_size)> next;
  std::function<void(const Rect& chunk, std::span<const LayerPixels> layers)> put;
};

// Chunks are rectangles of the grid's samples. Only the layers whose indices are `wanted` are computed.
void run_pass(const Operation& operation, Source& source, const Grid& grid, const std::vector<size_t>& wanted,
              const ChunkStream& chunks);

}  // namespace nephos
