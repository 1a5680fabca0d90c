// Every statistic as a function of a window's sums, written once for scalar, SIMD and device code.
//
// Only +, −, ×, ÷ and √ appear, which IEEE 754 rounds the same everywhere provided that nothing contracts
// them into FMAs. A formula reads all its sums before it chooses between values: that keeps loops
// vectorisable, and lets needs_of() in plan.cpp find the sums by running it.
#pragma once

#include <cmath>

#include "core/texture/sums.h"

namespace nephos {

enum class Formula {
  kMean,
  kLevelStddev,
  kSkewness,
  kKurtosis,
  kCellEnergy,
  kCellEntropy,
  kMaxProbability,
  kContrast,
  kHomogeneity,
  kVariance,
  kCorrelation,
  kAutocorrelation,
  kImc1,
  kImc2,
  kTotalMean,
  kTotalVariance,
  kTotalShade,
  kTotalProminence,
  kTotalEnergy,
  kTotalEntropy,
  kGapMean,
  kGapVariance,
  kGapStddev,
  kGapShade,
  kGapProminence,
  kGapEnergy,
  kGapEntropy,
  kSadhEnergy,
  kSadhEntropy,
  kShortRuns,
  kLongRuns,
  kLowRuns,
  kHighRuns,
  kShortLowRuns,
  kShortHighRuns,
  kLongLowRuns,
  kLongHighRuns,
  kLevelNonUniformity,
  kLengthNonUniformity,
  kRunPercentage,
  kCount
};

namespace formula {

// n² times the variance of the quantity whose power sums start at `first`. Exact: both products are
// integers under 2^53.
template <class Sums>
NEPHOS_INLINE double scatter(const Sums& s, Sum first) {
  return s[kPairs] * s[first + 1] - s[first] * s[first];
}

// The third or fourth central moment. The power sums move to the integer nearest the mean by a Taylor shift,
// exactly, so that the rounded step from there spans at most half a level and cannot cancel.
template <int kOrder, class Sums>
NEPHOS_INLINE double central_moment(const Sums& s, Sum first) {
  constexpr double kRounder = 0x1.8p52;
  const double n = s[kPairs], inverse = 1 / n;
  double t1 = s[first], t2 = s[first + 1], t3 = s[first + 2], t4 = kOrder == 4 ? s[first + 3] : 0;
  const double pivot = (t1 * inverse + kRounder) - kRounder;
  t4 -= pivot * t3, t3 -= pivot * t2, t2 -= pivot * t1, t1 -= pivot * n;
  t4 -= pivot * t3, t3 -= pivot * t2, t2 -= pivot * t1;
  t4 -= pivot * t3, t3 -= pivot * t2;
  t4 -= pivot * t3;
  const double d = t1 * inverse;
  if (kOrder == 3) return (t3 - d * (3 * t2 - 2 * d * t1)) * inverse;
  return (t4 - d * (4 * t3 - d * (6 * t2 - 3 * d * t1))) * inverse;
}

// n times the entropy of the symmetric matrix: a pair off the diagonal fills two cells, which adds a bit.
template <class Sums>
NEPHOS_INLINE double matrix_bits(const Sums& s) {
  return s[kCellBits] + (s[kPairs] - s[kEqual]);
}

// 1 − 4^−x for x in [0, 8], within 1e-9 relative: a series for a 64th of the exponent, squared six times.
NEPHOS_INLINE double one_minus_quarter_power(double x) {
  const double y = x * (-1.3862943611198906 / 64);
  double e = y * (1 + y * (1. / 2 + y * (1. / 6 + y * (1. / 24 + y * (1. / 120 + y * (1. / 720))))));
  for (int i = 0; i < 6; ++i) e *= 2 + e;
  return 0 - e;
}

}  // namespace formula

// `s[sum]` gives a sum of a window with at least one pair. For runs, its pairs are its valid pixels.
template <class Sums>
NEPHOS_INLINE double evaluate(Formula which, const Sums& s, int levels) {
  using formula::central_moment, formula::matrix_bits, formula::scatter;
  const double n = s[kPairs], top = levels - 1;
  switch (which) {
    case Formula::kMean: return (s[kTotal1] + n * top) / (2 * n);
    case Formula::kLevelStddev: return std::sqrt(scatter(s, kTotal1)) / (2 * n);
    case Formula::kSkewness: {
      const double spread = std::sqrt(scatter(s, kTotal1)) / n;
      const double skewness = central_moment<3>(s, kTotal1) / (spread * spread * spread);
      return spread > 0 ? skewness : 0;
    }
    case Formula::kKurtosis: {
      const double variance = scatter(s, kTotal1) / (n * n);
      const double kurtosis = central_moment<4>(s, kTotal1) / (variance * variance) - 3;
      return variance > 0 ? kurtosis : 0;
    }
    case Formula::kCellEnergy: return s[kCellSquares] / (2 * n * n);
    case Formula::kCellEntropy: return matrix_bits(s) / n;
    case Formula::kMaxProbability: return s[kCellPeak] / (2 * n);
    case Formula::kContrast: return s[kGap2] / n;
    case Formula::kHomogeneity: return s[kCloseness] / (n * kClosenessUnit);
    case Formula::kVariance: return (scatter(s, kTotal1) + n * s[kGap2]) / (4 * n * n);
    case Formula::kCorrelation: {
      const double along = scatter(s, kTotal1), across = n * s[kGap2];
      const double correlation = (along - across) / (along + across);
      return along + across > 0 ? correlation : 1;
    }
    case Formula::kAutocorrelation:
      return (s[kTotal2] + top * (2 * s[kTotal1] + n * top) - s[kGap2]) / (4 * n);
    case Formula::kImc1: {
      const double margins = s[kLevelBits], imc1 = 2 * (matrix_bits(s) - margins) / margins;
      return margins > 0 ? imc1 : 0;
    }
    case Formula::kImc2:
      return std::sqrt(formula::one_minus_quarter_power(greater(0.0, (s[kLevelBits] - matrix_bits(s)) / n)));
    case Formula::kTotalMean: return (s[kTotal1] + n * top) / n;
    case Formula::kTotalVariance: return scatter(s, kTotal1) / (n * n);
    case Formula::kTotalShade: return central_moment<3>(s, kTotal1);
    case Formula::kTotalProminence: return central_moment<4>(s, kTotal1);
    case Formula::kTotalEnergy: return s[kTotalSquares] / (n * n);
    case Formula::kTotalEntropy: return s[kTotalBits] / n;
    case Formula::kGapMean: return s[kGap1] / n;
    case Formula::kGapVariance: return scatter(s, kGap1) / (n * n);
    case Formula::kGapStddev: return std::sqrt(scatter(s, kGap1)) / n;
    case Formula::kGapShade: return central_moment<3>(s, kGap1);
    case Formula::kGapProminence: return central_moment<4>(s, kGap1);
    case Formula::kGapEnergy: return s[kGapSquares] / (n * n);
    case Formula::kGapEntropy: return s[kGapBits] / n;
    case Formula::kSadhEnergy: return s[kTotalSquares] * s[kDifferenceSquares] / (n * n * n * n);
    case Formula::kSadhEntropy: return (s[kTotalBits] + s[kDifferenceBits]) / n;
    case Formula::kShortRuns: return s[kShort] / s[kRuns];
    case Formula::kLongRuns: return s[kLong] / s[kRuns];
    case Formula::kLowRuns: return s[kLow] / s[kRuns];
    case Formula::kHighRuns: return s[kHigh] / s[kRuns];
    case Formula::kShortLowRuns: return s[kShortLow] / s[kRuns];
    case Formula::kShortHighRuns: return s[kShortHigh] / s[kRuns];
    case Formula::kLongLowRuns: return s[kLongLow] / s[kRuns];
    case Formula::kLongHighRuns: return s[kLongHigh] / s[kRuns];
    case Formula::kLevelNonUniformity: return s[kRunLevelSquares] / s[kRuns];
    case Formula::kLengthNonUniformity: return s[kRunLengthSquares] / s[kRuns];
    case Formula::kRunPercentage: return s[kRuns] / n;
    case Formula::kCount: break;
  }
  return NAN;
}

// A feature is the mean of its formula over the directions that have a pair. The weight is 0 for no-data.
NEPHOS_INLINE double direction_weight(double directions, Level centre) {
  const double weight = 1 / directions;
  return ((centre != kInvalidLevel) & (directions > 0)) ? weight : 0;
}

NEPHOS_INLINE float weighted_feature(double total, double weight) {
  const auto mean = float(total * weight);
  return weight > 0 ? mean : NAN;
}

}  // namespace nephos
