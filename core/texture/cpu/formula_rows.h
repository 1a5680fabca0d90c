// The formulas, a row of windows at a time.
#pragma once

#include <array>
#include <cstddef>

#include "core/texture/formulas.h"

namespace nephos::cpu {

using SumRows = std::array<const double*, kSumCount>;

struct WindowSums {
  const SumRows& rows;
  ptrdiff_t x;
  NEPHOS_INLINE double operator[](int sum) const { return rows[sum][x]; }
};

// after = before + the formula, in the windows that have a pair. Formula::kCount counts those windows.
void add_formula(Formula formula, const SumRows& sums, int levels, int count, const double* before,
                 double* after);

// Turns numbers of directions into direction_weight(), in place. Centres are `step` apart.
void weigh_directions(double* directions, const Level* centres, int step, int count);

void store_features(const double* totals, const double* weights, int count, float* features);

}  // namespace nephos::cpu
