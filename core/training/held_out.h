// The network's answer for a training sample, from only the patterns that it cannot have leaked into: those
// of other groups whose windows do not overlap its own.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "core/training/dataset.h"

namespace nephos {

// Distances are taken between weight × feature / deviation, so a weight is the inverse of a bandwidth.
using Weights = std::vector<double>;

class HeldOut {
 public:
  // `priors` is by class; empty for equal ones.
  HeldOut(const Dataset& data, const Weights& weights, std::vector<double> priors = {});

  struct Answer {
    bool testable = false;  // whether any pattern of the sample's own class was left
    std::vector<double> posteriors;
    double log_density = 0;        // as in Model::familiar_density; NaN if no pattern at all was left
    std::vector<double> gradient;  // of merit() by the logarithm of each weight
  };
  std::vector<Answer> answers(const std::vector<int>& queries, bool with_gradient = false) const;

  // Like log p, but a hopeless sample, which is more likely mislabelled, cannot outweigh many others.
  static double merit(double posterior);

  // For the kernels.
  struct Layout {
    const Dataset& data;
    std::vector<float> points;  // a column for each feature, weighted
    std::vector<int32_t> image, x, y, group;
    Radius apart;  // centres must differ by more, across or down
    std::vector<double> priors;
  };

 private:
  Layout layout_;
};

struct Quality {
  double merit = 0, recall = 0;  // means over the classes of their means
  int tested = 0;
  struct Share {
    double weight = 0, merit = 0;
  };
  std::map<int, Share> by_group;  // these add up to 1 and to the merit

  // By `margin`, and by more than chance would give with so few groups: samples of one group err together.
  bool clearly_beats(const Quality& other, double margin) const;
};
Quality quality(const Dataset& data, const Weights& weights, const std::vector<int>& queries);

}  // namespace nephos
