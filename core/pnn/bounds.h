// What proves that a float32 sum over some of the patterns gives the exact label. Both back ends use it.
//
// Distances are in kernel units (network.h). A class's score is the base-2 logarithm of its density.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "core/portable.h"

namespace nephos::bounds {

constexpr float kRoundoff = 0x1p-24F;
constexpr float kNothing = -1e30F;  // the score of no density at all
// A pixel even farther from every pattern has so large a rounding error that nothing is concluded.
constexpr float kLargestShift = 0x1p21F;

template <class To, class From>
NEPHOS_INLINE To same_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

// At least 2^x, and under 1.07 times it from −125 to 127: the chord of a convex function lies above it.
// The 256 covers the rounding of the sum.
NEPHOS_INLINE float exp2_above(float x) {
  return same_bits<float>(int32_t(lesser(greater(x, -125.F), 127.F) * 0x1p23F + (127 * 0x1p23F + 256)));
}

// At least log₂x, and within 0.09 of it: the chord lies at most 0.0861 below.
NEPHOS_INLINE float log2_above(float x) { return float(same_bits<int32_t>(x)) * 0x1p-23F - (127 - 0.0865F); }

struct Shape {
  int dimensions, largest_class;
  float log2_patterns;

  // Bits to add to margins that were measured with 5,400 patterns: with more, more lie just beyond any cut.
  NEPHOS_INLINE float crowding() const { return greater(log2_patterns - 12.4F, 0.F); }
};

// How far rounding can move a squared distance d² from a query of the given length, when it is expanded as
// |q − o|² − 2(q − o)·(p − o) + |p − o|² around a point o at distance `arm` from the query; arm is 0 for
// plain differences. The first term is the rounding of q and p to float32, with |p| ≤ |q| + d. The second is
// that of a sum of products (Higham, Accuracy and Stability of Numerical Algorithms, section 3.1), whose
// terms add up to at most (2 arm + d)² in magnitude.
NEPHOS_INLINE float distance_error(Shape shape, float length, float arm, float d) {
  const float magnitude = 2 * arm + d;
  return kRoundoff *
         (2.1F * (d + 1) * (2 * length + d) + float(shape.dimensions + 8) * magnitude * magnitude);
}

constexpr int kLongestRun = 256;  // of kernels that are added up before they join a density

// How far, in bits, rounding can move the density of any class that matters, or a bound on it. Some class has
// a score of at least −nearest, and the patterns beyond `reach` add under 2^−20 of that between them. Kernels
// are within `kernel_error`, relative, and are added in runs of 32 or more.
NEPHOS_INLINE float density_error(Shape shape, float length, float arm, float nearest, float kernel_error) {
  const float reach = sqrtf(greater(nearest, 0.F) + shape.log2_patterns + 22);
  const int additions = lesser(shape.largest_class, kLongestRun) + shape.largest_class / 32 + 64;
  const float summation = kRoundoff * float(additions);
  return distance_error(shape, length, arm, reach) + 1.45F * (kernel_error + summation);
}

// At least the score of two densities together.
NEPHOS_INLINE float add_scores(float a, float b) {
  return greater(a, b) + lesser(1.F, 1.45F * exp2_above(lesser(a, b) - greater(a, b)));
}

// What a pixel's classes came to, in any one unit.
struct Tally {
  float best;     // the winner's density over the patterns evaluated
  float total;    // the same for all classes together
  float rival;    // a bound on any other class's density, patterns left out included
  float dropped;  // a bound on the density of all the patterns left out
  float unit;     // a density of 1 has the score −unit
  float error;    // density_error()
};

// In the unit that brings the total to between 1 and 2, as decide_from_shares() prefers.
inline Tally normalised(Tally t) {
  const int exponent = std::ilogb(t.total);
  const float factor = std::ldexp(1.F, -exponent);
  return {t.best * factor,    t.total * factor,         t.rival * factor,
          t.dropped * factor, t.unit - float(exponent), t.error + kRoundoff * std::abs(t.unit)};
}

// Errors of e bits in opposite directions change a ratio by 4^e, which is at most 1 + 2e up to e = ½.
NEPHOS_INLINE bool label_is_certain(Tally t) {
  return (t.error < 0.5F) & (t.rival * (1 + 2 * t.error) < t.best);
}

// They move a posterior p by at most (4^e − 1)·p(1 − p), and no class has a larger p(1 − p) than the winner's
// ¼ or 1 − p. What was dropped moves it by at most its share of the total.
NEPHOS_INLINE bool posteriors_are_close(Tally t) {
  const float growth = 1.39F * t.error * (1 + 2 * t.error),
              doubt = lesser(0.25F, 1.00001F - t.best / t.total);
  return growth * doubt + (1 + growth) * t.dropped / t.total < 9e-4F;
}

struct Demands {
  bool posteriors;
  // A pixel is unknown if its confidence, or the score of all its classes together, is less.
  float confidence, score;
};

enum Verdict : int32_t { kInDoubt, kWinner, kUnknown };

// Thresholds are only tested where `dropped` covers all classes, as it does when posteriors are demanded.
NEPHOS_INLINE Verdict judge(Tally t, Demands demands) {
  const float growth = 1.00001F + 2 * t.error, others = t.total - t.best, slack = 1e-5F * t.total;
  const float odds = demands.confidence, against = 1 - demands.confidence;
  const bool confident = t.best * against >= (others + t.dropped + slack) * growth * odds;
  const bool unsure = (t.best + t.dropped + slack) * growth * against < (others - slack) * odds;
  const bool familiar = log2_above(t.total) - 0.1F - t.error - t.unit > demands.score;
  const bool novel = log2_above(t.total + t.dropped) + 0.01F + t.error - t.unit < demands.score;
  const bool proven = label_is_certain(t) & (!demands.posteriors | posteriors_are_close(t));
  return Verdict(int(proven) * (int(confident & familiar) * kWinner + int(unsure | novel) * kUnknown));
}

}  // namespace nephos::bounds
