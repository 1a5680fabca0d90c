// Puts many pixel corners on the ground, and knows the size of a pixel there. Threads may share one.
#pragma once

#include <optional>
#include <vector>

#include "core/runs.h"
#include "geo/place/map_scale.h"
#include "geo/place/placement.h"

namespace nephos {

class Ground {
 public:
  explicit Ground(const Source& image);

  const std::string& crs() const { return crs_; }
  const Surface& surface() const { return surface_; }
  // In place. Where the mapping bends, points are added along the ring's edges.
  void place(std::vector<Point>& ring) const;
  Point at(Point pixel) const { return lattice_ ? lattice_->to_ground(pixel) : applied(transform_, pixel); }
  // Where the mapping bends, a row or column of corners stays straight between multiples of this. Otherwise
  // 0.
  int bend_spacing() const { return lattice_ ? spacing_ : 0; }

  // The areas of runs in square metres, for one thread. It is fastest row by row.
  class Areas {
   public:
    explicit Areas(const Ground& ground);
    double operator()(const Run& run);

   private:
    // Part of a row, along which the pixels' area changes linearly if it is even.
    struct Stretch {
      int y = -1;
      bool even = false;
      double first = 0, slope = 0;
    };

    const Ground& ground_;
    std::vector<Stretch> stretches_;
  };

 private:
  double area(int y, int x, int end) const;

  std::string crs_;
  Surface surface_;
  std::shared_ptr<const MapScale> map_scale_;
  std::array<double, 6> transform_{0, 1, 0, 0, 0, 1};
  // For control points and RPCs: their placement at some corners, which is far cheaper to evaluate.
  std::optional<Lattice> lattice_;
  int cols_;
  int spacing_;  // the pixels of a row over which their size changes little
};

}  // namespace nephos
