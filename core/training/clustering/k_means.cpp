#include "core/training/clustering/k_means.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/parallel.h"
#include "core/random.h"

namespace nephos {
namespace {

using Eigen::Index, Eigen::MatrixXf;

MatrixXf spread_centres(const MatrixXf& points, int count, uint64_t seed) {
  constexpr double kSamePlace = 1e-8;
  std::vector<Index> chosen;
  Eigen::ArrayXd squares = Eigen::ArrayXd::Constant(points.cols(), 1e30);
  for (int k = 0; k < count && squares.maxCoeff() > kSamePlace; ++k) {
    std::vector<double> sums(squares.size());
    std::partial_sum(squares.begin(), squares.end(), sums.begin());
    chosen.push_back(std::upper_bound(sums.begin(), sums.end() - 1, uniform(seed + k) * sums.back()) -
                     sums.begin());
    squares = squares.min((points.colwise() - points.col(chosen.back()))
                              .colwise()
                              .squaredNorm()
                              .transpose()
                              .cast<double>()
                              .array());
  }
  return points(Eigen::all, chosen);
}

KMeans converged(const MatrixXf& points, KMeans means) {
  constexpr int kSteps = 40;
  std::vector<int> labels;
  for (int step = 0; step < kSteps; ++step) {
    if (const std::vector<int> before = std::exchange(labels, means.nearest(points)); before == labels) break;
    MatrixXf sums = MatrixXf::Zero(points.rows(), means.centres.cols());
    std::vector<int> counts(sums.cols());
    for (Index i = 0; i < points.cols(); ++i) sums.col(labels[i]) += points.col(i), ++counts[labels[i]];
    for (Index k = 0; k < sums.cols(); ++k) {
      if (counts[k] > 0) means.centres.col(k) = sums.col(k) / float(counts[k]);
    }
  }
  means.error = (points - means.centres(Eigen::all, labels)).cast<double>().squaredNorm();
  return means;
}

}  // namespace

KMeans KMeans::fit(const MatrixXf& points, int count, int starts, uint64_t seed) {
  std::vector<KMeans> tried(starts);
  parallel_for(tried.size(), [&](size_t start) {
    tried[start] = converged(points, {spread_centres(points, count, scramble(scramble(seed) + start))});
  });
  return std::ranges::min(tried, {}, &KMeans::error);
}

std::vector<int> KMeans::nearest(const MatrixXf& points) const {
  const MatrixXf scores =
      (centres.transpose() * points).colwise() - centres.colwise().squaredNorm().transpose() / 2;
  std::vector<int> labels(points.cols());
  for (Index i = 0; i < points.cols(); ++i) scores.col(i).maxCoeff(&labels[i]);
  return labels;
}

}  // namespace nephos
