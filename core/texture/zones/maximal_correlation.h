#pragma once

#include "core/texture/pair_counts.h"

namespace nephos {

// Haralick's 14th statistic, of the symmetric matrix of at least one pair. It is 1 if that has one level.
double maximal_correlation(std::span<const PairCounts::Cell> cells);

}  // namespace nephos
