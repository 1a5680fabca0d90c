// Lloyd's k-means, started as by Arthur and Vassilvitskii (k-means++, 2007).
#pragma once

#include <cstdint>
#include <vector>

#include <Eigen/Core>

namespace nephos {

// Points and centres are columns.
struct KMeans {
  // The best of a few starts. It has fewer centres than `count` if the points have fewer distinct places.
  static KMeans fit(const Eigen::MatrixXf& points, int count, int starts, uint64_t seed);

  std::vector<int> nearest(const Eigen::MatrixXf& points) const;

  Eigen::MatrixXf centres;
  double error = 0;  // the sum of the squared distances
};

}  // namespace nephos
