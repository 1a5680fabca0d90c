// A network evaluated in parts, each with some of the classes, and the parts' results put together.
#pragma once

#include <span>
#include <vector>

#include "core/pnn/network.h"

namespace nephos {

struct ClassShare {
  std::vector<int> classes;  // indices in the whole model, ascending
  double extra_bias = 0;     // what the whole network adds to the part's biases

  // Each class's code is its index in the whole model plus one, which leaves 0 for no-data.
  Model part_of(const Model& whole) const;
};

// With about equally many patterns each. Those beyond the number of classes are empty.
std::vector<ClassShare> share_classes(const Model& model, int count);

// Writes a pixel of `out` from each part's labels and tallies, and its probabilities if `out` has any.
// Returns false, as for a near tie, if they do not prove the result. `plane` is the size of every plane.
bool decide_from_shares(const Network& whole, std::span<const ClassShare> shares,
                        std::span<const NetworkOutput> parts, size_t pixel, size_t plane,
                        const NetworkOutput& out);

}  // namespace nephos
