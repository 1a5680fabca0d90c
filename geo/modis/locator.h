// Finds the pixel of a swath that sees a place on the ground. Where two scans do, it takes the one whose
// middle is nearer, which removes the bow-tie.
#pragma once

#include <vector>

#include "geo/modis/geolocation.h"

namespace nephos::modis {

class Locator {
 public:
  explicit Locator(const Geolocation& geolocation);

  // Walks from cell to cell of the lattice, so it is fastest for places that follow each other.
  class Walker {
   public:
    explicit Walker(const Locator& locator);
    // NaN outside the swath. The row stays between the middles of its scan's first and last row.
    Point pixel_at(Direction place);

   private:
    void enter(int scan, int row, int col);

    const Locator* locator_;
    int scan_ = 0, row_ = 0, col_ = 0;         // the scan counts among those that are placed
    Direction origin_{}, across_{}, along_{};  // an offset's products with the last two count nodes
    float ahead_ = 0, behind_ = 0;             // how many rows of nodes the next and the last scan are away
  };

 private:
  Direction node(int scan, int row, int col) const {
    return nodes_[(size_t(scan) * kScanNodes + row) * cols_ + col];
  }

  Sampling sampling_;
  int cols_;
  std::vector<int> scans_;
  std::vector<Direction> nodes_;
};

}  // namespace nephos::modis
