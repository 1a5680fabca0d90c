// Bandwidths that make held-out samples most likely, which also makes the confidence honest.
#pragma once

#include <vector>

#include "core/training/held_out.h"

namespace nephos {

// One bandwidth for all the features, then one for each if that is clearly better. Where no sample can be held
// out, Scott's rule.
Weights tune_weights(const Dataset& data, uint64_t seed);

struct BandwidthPoint {
  double factor;  // on all the bandwidths
  Quality quality;
};
// From a quarter to four times the given bandwidths. Empty where no sample can be held out.
std::vector<BandwidthPoint> bandwidth_curve(const Dataset& data, const Weights& weights);
// The factor of highest merit; 1 for an empty curve.
double best_factor(const std::vector<BandwidthPoint>& curve);

Weights widened(Weights weights, double factor);

}  // namespace nephos
