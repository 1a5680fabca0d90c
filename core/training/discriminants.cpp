#include "core/training/discriminants.h"

#include <Eigen/Eigenvalues>

namespace nephos {

Projection discriminants(const Dataset& data) {
  // Added to the variance within classes: a few labelled areas understate it, most where it seems least.
  constexpr double kShrinkage = 0.003;
  using Eigen::MatrixXd, Eigen::RowVectorXd;
  const auto count = Eigen::Index(data.features.size());
  const RowVectorXd deviations = RowVectorXd::Map(data.deviations.data(), count);
  MatrixXd scores = Eigen::MatrixXf::Map(data.values.data(), data.size() + Dataset::kPadding, count)
                        .topRows(data.size())
                        .cast<double>();
  const RowVectorXd means = scores.colwise().mean();
  scores = (scores.rowwise() - means).array().rowwise() / deviations.array();
  MatrixXd class_means(data.classes(), count);
  for (int c = 0; c < data.classes(); ++c) {
    auto members = scores.middleRows(data.class_start[c], data.class_start[c + 1] - data.class_start[c]);
    members.rowwise() -= class_means.row(c) = members.colwise().mean();
  }
  const MatrixXd within =
      scores.transpose() * scores / data.size() + kShrinkage * MatrixXd::Identity(count, count);
  const Eigen::GeneralizedSelfAdjointEigenSolver<MatrixXd> solved(class_means.transpose() * class_means,
                                                                  within);

  Projection projection;
  for (Eigen::Index k = count - 1; k >= 0; --k) {  // the eigenvalues ascend
    const RowVectorXd axis = solved.eigenvectors().col(k).transpose().cwiseQuotient(deviations);
    projection.axes.push_back(-axis.dot(means));
    projection.axes.insert(projection.axes.end(), axis.begin(), axis.end());
  }
  return projection;
}

}  // namespace nephos
