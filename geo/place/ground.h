// Puts pixel corners on the ground, and knows the size of a pixel there.
#pragma once

#include <vector>

#include "core/hull/measures.h"
#include "core/runs.h"
#include "geo/scene/source.h"

namespace nephos {

class Ground {
 public:
  explicit Ground(const Source& image);

  const std::string& crs() const { return crs_; }
  const Surface& surface() const { return surface_; }
  // In place. Where the mapping bends, points are added along the ring's edges.
  void place(std::vector<Point>& ring) const;
  // In square metres.
  double area(const Run& run) const;

 private:
  Point at(Point pixel) const;

  std::string crs_;
  Surface surface_;
  std::array<double, 6> transform_{0, 1, 0, 0, 0, 1};
  // For control points and RPCs: their mapping at every `spacing_`-th corner, which is far cheaper to
  // evaluate.
  std::vector<Point> lattice_;
  int spacing_ = 0, lattice_cols_ = 0;
};

}  // namespace nephos
