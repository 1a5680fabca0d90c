// The squares of a grid in a map's CRS, with their corners on multiples of their size.
#pragma once

#include "pipeline/maps/tally.h"

namespace nephos {

class Cells {
 public:
  static constexpr int kMost = 1'000'000;

  // Refuses a size under a pixel's, or one that gives too many cells.
  Cells(const Source& map, const Ground& ground, double size);

  // A pixel is in the cell that has its centre. Cells count from the north-west, row by row.
  std::vector<Run> runs(const Rect& strip) const;
  // Counter-clockwise from the south-west.
  std::array<Point, 4> corners(int cell) const;

 private:
  int cell_at(int x, int y) const;

  const Ground& ground_;
  double size_, west_, north_;        // the last two in cells
  int cols_ = 1, rows_ = 1, stride_;  // a stride of pixels is taken to stay in a cell if its ends do
  bool wraps_;
};

}  // namespace nephos
