// Replaces a class's samples by a few weighted patterns.
#pragma once

#include <span>

#include "core/committee/committee.h"

namespace nephos {

struct Condensed {
  Member::Class patterns;
  double variance = 0;  // of the points around their patterns, along one axis
};

// By k-means. It starts from repeated halving of the widest cluster, so nothing is random, and another sample
// of the same class gives much the same patterns. `points` has a row of coordinates each.
Condensed condense(std::span<const float> points, int dimensions, int count);

}  // namespace nephos
