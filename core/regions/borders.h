// The borders between the classes in a strip of a raster, as a graph on the pixels' corners. Both regions on
// a border take their vertices from it, so their polygons leave no gap and do not overlap.
#pragma once

#include <cstdint>
#include <vector>

#include "core/geometry.h"
#include "core/regions/polygons.h"
#include "core/runs.h"

namespace nephos {

class Borders {
 public:
  // What is known of a corner: the borders that leave it, whether it is a vertex, and whether one that
  // simplifying must keep.
  enum Flag : uint8_t { kRight = 1, kDown = 2, kLeft = 4, kUp = 8, kEdges = 15, kVertex = 16, kNode = 32 };

  // `rows` has those of the strip, and the image's row above and below it. Vertices are where a border turns
  // or branches, and where it crosses a multiple of `spacing`, if that is not 0.
  Borders(const RunRows& rows, const Rect& strip, int spacing);

  // The strip's first and last line of corners belong to its neighbours too.
  const Rect& strip() const { return strip_; }
  uint8_t& at(Corner corner) { return flags_[index(corner)]; }
  uint8_t at(Corner corner) const { return flags_[index(corner)]; }

 private:
  size_t index(Corner corner) const { return size_t(corner.y - strip_.y) * (strip_.cols + 1) + corner.x; }

  Rect strip_;
  std::vector<uint8_t> flags_;
};

}  // namespace nephos
