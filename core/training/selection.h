#pragma once

#include <optional>
#include <vector>

#include "core/training/held_out.h"

namespace nephos {

struct Choice {
  std::vector<int> columns;
  Weights weights;
};

// A shortlist by how much each feature adds to a linear separation of the classes, cut down by the weights that
// the network gives them. With a fixed `sigma`, to the length that is best at that bandwidth.
Choice choose_features(const Dataset& candidates, std::optional<double> sigma, uint64_t seed);

}  // namespace nephos
