#pragma once

#include <vector>

#include "core/pnn/network.h"

namespace nephos::bench {

// The peer on the GPU: every pattern for every pixel, in float32, with nothing spent on being exact. It takes
// eight features, a plane each. Returns the kernel's milliseconds.
double brute_force(const Network& network, const std::vector<float>& features, std::vector<uint16_t>& labels);

}  // namespace nephos::bench
