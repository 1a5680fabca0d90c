// What is summed in each cell of a committee's lattices, and the statistics that are made of those sums.
#pragma once

#include <string>
#include <vector>

#include "core/portable.h"

namespace nephos {

// The finest cells are 4 × 4 pixels. Those of each further level are twice as wide. All start at the image's
// first pixel.
constexpr int kCellLevel = 2, kMaxLevel = 5, kCellSide = 1 << kCellLevel, kCellPixels = kCellSide * kCellSide;
constexpr int kMaxComponents = 24;
constexpr int kLeadingComponents = 3;  // these have a deviation in each window, and guide the smoothing
constexpr int kDistances = 3;          // of 1, 2 and 4 pixels
constexpr int kDirections = 4;

// Right, down and right, down, and down and left.
NEPHOS_INLINE constexpr int across(int direction) { return direction < 2 ? 1 : 2 - direction; }
NEPHOS_INLINE constexpr int down(int direction) { return direction > 0; }

// The order of a cell's sums. All texture is that of the first component.
struct Moments {
  int components;

  static constexpr int kPixels = 0;
  NEPHOS_INLINE int leading() const { return lesser(components, kLeadingComponents); }
  NEPHOS_INLINE static int sum(int component) { return 1 + component; }
  NEPHOS_INLINE int squares(int component) const { return sum(components) + component; }
  NEPHOS_INLINE int cubes() const { return squares(leading()); }
  // The places at which all four pairs are valid. The sum of their differences in each direction follows.
  NEPHOS_INLINE int pairs(int distance) const { return cubes() + 1 + distance * (1 + kDirections); }
  // Likewise for a level's cells. The sums of their differences in brightness and in roughness follow.
  NEPHOS_INLINE int cell_pairs(int level) const { return pairs(kDistances) + 3 * (level - kCellLevel); }
  NEPHOS_INLINE int count(int level) const { return level == 0 ? sum(components) : cell_pairs(level + 1); }
};

struct CellStatistic {
  enum Kind {
    kMean,        // `index` is the component
    kDeviation,   // likewise
    kCube,        // the mean cube, which tells a few bright pixels from a few dark ones
    kDifference,  // `index` is kDirections × the distance's number + the direction
    kRoughness,   // the mean of those over the directions; `index` is the distance's number
    kAnisotropy,  // how much they depend on the direction, whichever that is
    kContrast,    // between the brightness of neighbouring cells; `index` is their level
    kPatchiness,  // between their roughness
  };

  Kind kind;
  int index;

  std::string name() const;
  bool operator==(const CellStatistic&) const = default;
};

// All that a level has.
std::vector<CellStatistic> cell_statistics(int components, int level);

}  // namespace nephos
