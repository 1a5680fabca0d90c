// The definitions, computed the slow and obvious way: one window, or one query, at a time.
#pragma once

#include <span>
#include <vector>

#include "core/block.h"
#include "core/model/model.h"

namespace nephos::test {

// The recipe's features at one pixel; NaN for no-data.
std::vector<double> reference_features(const Block& block, const Recipe& recipe, int x, int y);

std::vector<double> reference_posteriors(const Model& model, std::span<const float> query);

}  // namespace nephos::test
