#pragma once

#include <memory>
#include <span>

#include "core/hull/hull.h"

namespace nephos {

// One thread's QuickHull, which keeps its buffers between sets.
//
// Rounded areas choose the farthest point and discard only what is surely inside. That leaves an ascending
// chain with every vertex in it and little else, which make_convex() finishes exactly. A small set takes its
// first steps all at once, in filter_by_octagon(), and what is left of it is sorted.
class QuickHull {
 public:
  static constexpr size_t kMostLanes = 8;

  // After `patience` steps that discard little, as on a circle, it sorts, which is then faster.
  explicit QuickHull(int patience = 3) : patience_(patience) {}

  // No points give empty chains.
  void run(std::span<const Point> points, Chains& chains);

 private:
  int patience_;
  std::unique_ptr<Point[]> buffer_;  // not a vector, which would fill it
  size_t capacity_ = 0;
};

}  // namespace nephos
