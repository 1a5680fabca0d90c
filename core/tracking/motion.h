// How the regions of one frame have moved by the next. A small, fast region overlaps nothing of itself, so
// its match is sought among all within reach, by shape, by its own past, and by what its neighbours do: the
// relaxation of Barnard and Thompson (1980), with the competition for a match settled as by Williams and Lau
// (2014).
#pragma once

#include <optional>

#include "core/tracking/frame.h"

namespace nephos {

// Shifts are in pixels, over the time between the two frames.
struct Motion {
  Point expected{};              // from its past, or else from its neighbours
  std::optional<Point> matched;  // to the one region that it has probably become
};

// `past` is, for each region of `before`, the shift at which it would go on as it has, if that is known.
std::vector<Motion> estimate_motion(std::span<const Region> before,
                                    std::span<const std::optional<Point>> past,
                                    const std::vector<Region>& after, double reach);

}  // namespace nephos
