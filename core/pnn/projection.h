// A linear map from features to the coordinates in which the network takes its distances: a full bandwidth
// matrix, where one bandwidth for each feature would miss, say, the small difference between two bands.
#pragma once

#include <span>
#include <vector>

#include "core/geometry.h"

namespace nephos {

// An axis is an offset and then a weight for each of `count` features, which are `pitch` apart. The order of
// the sum is fixed, so a coordinate has the same bits on every back end.
template <int kPixels = 1>
NEPHOS_INLINE void project(const double* axis, const float* features, size_t pitch, int count, float* out) {
  double sums[kPixels];
  for (double& sum : sums) sum = axis[0];
  for (int f = 0; f < count; ++f) {
    for (int i = 0; i < kPixels; ++i) sums[i] += axis[f + 1] * features[f * pitch + i];
  }
  for (int i = 0; i < kPixels; ++i) out[i] = lesser(greater(float(sums[i]), -1e38F), 1e38F);  // NaN stays NaN
}

struct Projection {
  std::vector<double> axes;  // one after another; none leaves the features as they are

  int outputs(int features) const { return axes.empty() ? features : int(axes.size()) / (features + 1); }
  // For rows of features.
  std::vector<float> apply(std::span<const float> rows, int features) const {
    if (axes.empty()) return {rows.begin(), rows.end()};
    std::vector<float> projected;
    for (size_t row = 0; row < rows.size(); row += features) {
      for (size_t axis = 0; axis < axes.size(); axis += features + 1)
        project(&axes[axis], &rows[row], 1, features, &projected.emplace_back());
    }
    return projected;
  }
};

}  // namespace nephos
