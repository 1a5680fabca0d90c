// How distances between samples are taken, and the search for the way that makes held-out samples most
// likely.
#pragma once

#include <optional>
#include <vector>

#include "core/pnn/projection.h"
#include "core/training/held_out.h"

namespace nephos {

struct Metric {
  Projection projection;
  Weights weights;  // for each coordinate

  Metric widened(double factor) const;
  Quality quality(const Dataset& data, size_t queries) const;
};

// The simplest of three that no other clearly beats: one bandwidth, one for each feature, or one for each
// discriminant axis. Where no sample can be held out, Scott's rule. A given `sigma` is taken as it is.
Metric tune_metric(const Dataset& data, std::optional<double> sigma, uint64_t seed);

struct BandwidthPoint {
  double factor;  // on all the bandwidths
  Quality quality;
};
// From a quarter to four times the metric's bandwidths. Empty where no sample can be held out.
std::vector<BandwidthPoint> bandwidth_curve(const Dataset& data, const Metric& metric);
// The factor of highest merit; 1 for an empty curve.
double best_factor(const std::vector<BandwidthPoint>& curve);

}  // namespace nephos
