// The regions of one image of a series, in pixel coordinates.
#pragma once

#include "core/hull/hull.h"
#include "core/runs.h"

namespace nephos {

struct Region {
  // `ascending` are in the order of y and then x.
  explicit Region(std::vector<Run> ascending);

  int code() const { return runs.front().code; }
  // The pixels that it shares with `other` once it is moved by `shift`.
  int64_t overlap(const Region& other, Point shift) const;

  std::vector<Run> runs;
  int64_t pixels = 0;
  Point centre{};
};

class Frame {
 public:
  struct Overlap {
    int region;
    int64_t pixels;
  };

  explicit Frame(std::vector<Region> all);

  // With those of its class, once `region` is moved by `shift`.
  std::vector<Overlap> overlaps(const Region& region, Point shift) const;

  std::vector<Region> regions;

 private:
  RunRows rows_;  // whose codes are the indices of the regions
};

}  // namespace nephos
