#include "core/training/committee/condensing.h"

#include <algorithm>
#include <numeric>

#include <Eigen/Core>

namespace nephos {
namespace {

using Eigen::Index, Eigen::MatrixXf, Eigen::VectorXf;

struct Cluster {
  Cluster(const MatrixXf& points, std::vector<Index> own) : members(std::move(own)) {
    const MatrixXf values = points(Eigen::all, members);
    centre = values.rowwise().mean();
    const VectorXf squares = (values.colwise() - centre).rowwise().squaredNorm();
    squares.maxCoeff(&widest_axis);
    error = squares.sum();
  }

  std::vector<Index> members;
  VectorXf centre;
  Index widest_axis = 0;
  float error = 0;
};

std::vector<Cluster> halved(const MatrixXf& points, size_t count) {
  std::vector<Index> all(points.cols());
  std::iota(all.begin(), all.end(), 0);
  std::vector<Cluster> clusters{{points, all}};
  while (clusters.size() < count) {
    Cluster& widest = *std::ranges::max_element(clusters, {}, &Cluster::error);
    std::vector<Index> low, high;
    for (const Index i : widest.members)
      (points(widest.widest_axis, i) > widest.centre[widest.widest_axis] ? high : low).push_back(i);
    if (low.empty() || high.empty()) break;
    widest = {points, low};
    clusters.emplace_back(points, high);
  }
  return clusters;
}

// One step of Lloyd's algorithm.
std::vector<Cluster> reassigned(const MatrixXf& points, const std::vector<Cluster>& clusters) {
  Eigen::ArrayXXf centres(clusters.size(), points.rows());
  for (Index k = 0; k < centres.rows(); ++k) centres.row(k) = clusters[k].centre;
  std::vector<std::vector<Index>> members(clusters.size());
  Eigen::ArrayXf distances(centres.rows());
  for (Index i = 0; i < points.cols(); ++i) {
    distances.setZero();
    for (Index d = 0; d < points.rows(); ++d) distances += (centres.col(d) - points(d, i)).square();
    members[std::min_element(distances.begin(), distances.end()) - distances.begin()].push_back(i);
  }
  std::vector<Cluster> moved;
  for (std::vector<Index>& own : members) {
    if (!own.empty()) moved.emplace_back(points, std::move(own));
  }
  return moved;
}

}  // namespace

Condensed condense(std::span<const float> points, int dimensions, int count) {
  constexpr int kSteps = 3;
  const MatrixXf columns = MatrixXf::Map(points.data(), dimensions, std::ssize(points) / dimensions);
  std::vector<Cluster> clusters = halved(columns, count);
  for (int step = 0; step < kSteps; ++step) clusters = reassigned(columns, clusters);
  Condensed condensed;
  for (const Cluster& cluster : clusters) {
    condensed.patterns.weights.push_back(float(cluster.members.size()) / float(columns.cols()));
    condensed.patterns.patterns.insert(condensed.patterns.patterns.end(), cluster.centre.begin(),
                                       cluster.centre.end());
    condensed.variance += cluster.error / double(points.size());
  }
  return condensed;
}

}  // namespace nephos
