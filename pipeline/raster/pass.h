// One pass over a source, for the layers whose files have the same extent and blocks. Reading, computing and
// writing overlap, and the engines of all ranks take chunks as they become free.
#pragma once

#include "pipeline/raster/chunks.h"
#include "pipeline/raster/writer.h"

namespace nephos {

struct Pass {
  Grid grid;
  Rect block;
  // By layer, and null except on the leader. Class codes come last, which keeps floats aligned in a message.
  std::map<size_t, Sink*, std::greater<>> sinks;

  void run(const Operation& operation, Source& source, const ChunkBudget& budget,
           const Progress& progress) const;
};

}  // namespace nephos
