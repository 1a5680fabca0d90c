#pragma once

#include <optional>
#include <vector>

#include "core/training/metric.h"

namespace nephos {

struct Choice {
  std::vector<int> columns;
  Metric metric;
};

// Features in the order of what each adds to a linear separation of the classes, as far as the network gains
// by them, from the smallest windows that do about as well as any. A fixed `sigma` is the bandwidth of them
// all.
Choice choose_features(const Dataset& candidates, std::optional<double> sigma, uint64_t seed);

}  // namespace nephos
