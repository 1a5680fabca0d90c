// A minimum mapping unit, on rows as they come. It holds only the rows that small regions are still in.
#pragma once

#include <cstdint>

#include "core/runs.h"

namespace nephos {

// Smallest first, each region under the least size takes the class with which it shares the longest border.
// No pixel of a larger region changes, and a region that touches no other stays.
class Sieve {
 public:
  Sieve(int64_t least_pixels, bool diagonals) : least_pixels_(least_pixels), diagonals_(diagonals) {}

  // Takes the next rows, and returns those that are now final: after the `last`, all.
  RunRows add(const RunRows& rows, bool last);

 private:
  int64_t least_pixels_;
  bool diagonals_;
  // The last row that was returned, and those that wait. At first that is an empty one above the image.
  RunRows held_{-1, {}, {0, 0}};
  int next_attempt_ = 0;  // the row that must be reached before merging again
};

}  // namespace nephos
