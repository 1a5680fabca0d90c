// Sums of terms over a row of windows that slides down, at a cost that does not depend on their size.
#pragma once

#include <cstdint>
#include <vector>

#include "core/texture/cpu/level_plane.h"
#include "core/texture/plan.h"

namespace nephos::cpu {

class BoxSums {
 public:
  static constexpr int kSpare = 8;  // the doubles in a vector

  void start(const LevelPlane& plane, int levels, const PairWindow& window, SumSet needs, const Grid& grid);
  // The sums of the grid's next row: grid.cols values from sums[term * pitch], for each term needed.
  // `pitch` is at least the grid's extent plus kSpare.
  void next_row(double* sums, size_t pitch);

 private:
  // Adds one row of pairs to the column sums and, if `replace`, takes out the row a window's height above.
  void enter(int y, bool replace);

  const LevelPlane* plane_ = nullptr;
  int levels_ = 0;
  PairWindow window_;
  SumSet needs_;
  Grid grid_;
  int row_ = 0, width_ = 0;
  std::vector<double> columns_;  // [term][width_]
  std::vector<int32_t> pairs_;   // entering and leaving pairs, a field at a time
};

}  // namespace nephos::cpu
