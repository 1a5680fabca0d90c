// Puts many pixel corners on the ground, and knows the size of a pixel there. Threads may share one.
#pragma once

#include <optional>
#include <vector>

#include "core/runs.h"
#include "geo/place/lattice.h"
#include "geo/place/map_scale.h"
#include "geo/scene/source.h"

namespace nephos {

class Ground {
 public:
  explicit Ground(const Source& image);

  const std::string& crs() const { return crs_; }
  const Surface& surface() const { return surface_; }
  // In place. Where the mapping bends, points are added along the ring's edges.
  void place(std::vector<Point>& ring) const;
  Point at(Point pixel) const;
  // Where the mapping bends, a row or column of corners stays straight between multiples of this. Otherwise
  // 0.
  int bend_spacing() const { return lattice_ ? spacing_ : 0; }
  // In square metres.
  double area(const Run& run) const;

  // The same for many runs of one row after another, on one thread.
  class Areas {
   public:
    explicit Areas(const Ground& ground) : ground_(ground) {}
    double operator()(const Run& run) { return ground_.area(run); }

   private:
    const Ground& ground_;
  };

 private:
  double area(int y, int x, int end) const;

  std::string crs_;
  Surface surface_;
  std::shared_ptr<const MapScale> map_scale_;
  std::array<double, 6> transform_{0, 1, 0, 0, 0, 1};
  // For control points and RPCs: their placement at some corners, which is far cheaper to evaluate.
  std::optional<Lattice> lattice_;
  int spacing_ = INT32_MAX;  // the pixels of a row over which their size may count as even
};

}  // namespace nephos
