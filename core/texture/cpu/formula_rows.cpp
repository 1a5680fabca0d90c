#include "core/texture/cpu/formula_rows.h"

#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/texture/cpu/formula_rows.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace nephos::cpu::HWY_NAMESPACE {

// A constant formula folds evaluate()'s switch, which leaves a loop that vectorises.
template <int kFormula>
void add_row(const SumRows rows, int levels, int count, const double* before, double* after) {
#if !defined(__clang__)
#pragma GCC ivdep
#endif
  for (ptrdiff_t x = 0; x < count; ++x) {
    const WindowSums sums{rows, x};
    const double value = Formula(kFormula) == Formula::kCount ? 1 : evaluate(Formula(kFormula), sums, levels);
    after[x] = before[x] + (sums[kPairs] > 0 ? value : 0);
  }
}

template <int... kFormulas>
constexpr auto row_adders(std::integer_sequence<int, kFormulas...>) {
  return std::array{add_row<kFormulas>...};
}

void add(Formula formula, const SumRows& sums, int levels, int count, const double* before, double* after) {
  static constexpr auto kAdders = row_adders(std::make_integer_sequence<int, int(Formula::kCount) + 1>());
  kAdders[int(formula)](sums, levels, count, before, after);
}

void weigh(double* directions, const Level* centres, int step, int count) {
  const auto weigh_at = [=](ptrdiff_t pitch) HWY_ATTR {
#pragma omp simd
    for (ptrdiff_t x = 0; x < count; ++x) directions[x] = direction_weight(directions[x], centres[x * pitch]);
  };
  step == 1 ? weigh_at(1) : weigh_at(step);  // a constant lets it load whole vectors
}

void store(const double* totals, const double* weights, int count, float* features) {
#pragma omp simd
  for (ptrdiff_t x = 0; x < count; ++x) features[x] = weighted_feature(totals[x], weights[x]);
}

}  // namespace nephos::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nephos::cpu {

HWY_EXPORT(add);
HWY_EXPORT(weigh);
HWY_EXPORT(store);

void add_formula(Formula formula, const SumRows& sums, int levels, int count, const double* before,
                 double* after) {
  HWY_DYNAMIC_DISPATCH(add)(formula, sums, levels, count, before, after);
}

void weigh_directions(double* directions, const Level* centres, int step, int count) {
  HWY_DYNAMIC_DISPATCH(weigh)(directions, centres, step, count);
}

void store_features(const double* totals, const double* weights, int count, float* features) {
  HWY_DYNAMIC_DISPATCH(store)(totals, weights, count, features);
}

}  // namespace nephos::cpu
#endif
