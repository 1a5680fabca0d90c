// Sums over the runs of a row of windows that slides down.
//
// It keeps how each window differs from the one to its left. A pixel changes that where it enters and leaves
// the windows, and where their sides cut its run. So the cost depends on how the lengths of neighbouring runs
// differ, not on the radius.
#pragma once

#include "core/texture/cpu/sliding_histogram.h"

namespace nephos::cpu {

struct RunSums {
  void start(const Plan& of, const LevelPlane& levels, const PairWindow& runs, const Grid& samples);
  // Writes the sums of the grid's next row.
  void next_row(BandSums out);

  const Plan* plan = nullptr;
  const LevelPlane* plane = nullptr;
  PairWindow window;
  Grid grid;
  int row = 0;
  int first_length = 0, bins = 0;  // a window's counts are by level, and then by length
  // The differences, from the first window that touches the first pixel. Sums that overflow cancel later.
  std::vector<RunStep> terms;
  std::vector<uint32_t> counts;
  std::vector<int16_t> lengths;  // of a row's pixels
};

}  // namespace nephos::cpu
