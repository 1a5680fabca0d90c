// Holds each approximation to the error that it states, on every instruction set.
#include "core/pnn/bounds.h"
#include "core/texture/formulas.h"
#include "test/support/cases.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "test/core/kernels_test.cpp"
#include <hwy/foreach_target.h>

#include "core/pnn/cpu/kernels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nephos::cpu::HWY_NAMESPACE {

void check_kernels() {
  for (const float shift : {-300.F, 0.F, 5000.F}) {
    for (int step = -16'000; step < 119'000; step += 7) {
      const float x = shift + float(step) / 1000;
      const double exact = std::exp2(double(shift) - x);
      ASSERT_NEAR(hn::GetLane(add_kernels<Precision::kFast>(all(0), all(shift), std::array{all(x)})) / exact,
                  1, kernel_error(Precision::kFast))
          << x;
      ASSERT_NEAR(hn::GetLane(add_kernels<Precision::kFine>(all(0), all(shift), std::array{all(x)})) / exact,
                  1, kernel_error(Precision::kFine))
          << x;
      ASSERT_GE(hn::GetLane(exp2_above(all(shift - x))), exact) << x;
    }
  }
  EXPECT_EQ(hn::GetLane(whole_power(all(-37))), 0x1p-37F);
}

}  // namespace nephos::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nephos::cpu {

HWY_EXPORT(check_kernels);

TEST(Kernels, KeepTheirErrorBounds) {
  test::for_each_target([] { HWY_DYNAMIC_DISPATCH(check_kernels)(); });
}

TEST(Bounds, LieAboveWhatTheyBound) {
  for (int step = -124'000; step < 126'000; step += 3) {
    const float x = float(step) / 1000, power = std::exp2(x);
    ASSERT_THAT(bounds::exp2_above(x) / std::exp2(double(x)),
                testing::AllOf(testing::Ge(1), testing::Lt(1.07)))
        << x;
    ASSERT_THAT(bounds::log2_above(power) - std::log2(double(power)),
                testing::AllOf(testing::Ge(0), testing::Lt(0.09)))
        << x;
    ASSERT_GE(bounds::add_scores(x / 8, 0) + 1e-6, std::log2(std::exp2(double(x / 8)) + 1)) << x;
  }
}

TEST(Formulas, QuarterPowerIsWithinItsStatedError) {
  for (const double x : {1e-14, 1e-9, 1e-3, 0.1, 0.7, 1.0, 2.3, 5.0, 8.0}) {
    EXPECT_NEAR(formula::one_minus_quarter_power(x) / -std::expm1(-x * std::log(4)), 1, 1e-9) << x;
  }
}

}  // namespace nephos::cpu
#endif
