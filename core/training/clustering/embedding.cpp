#include "core/training/clustering/embedding.h"

#include <Eigen/Eigenvalues>

#include "core/portable.h"

namespace nephos {

using Eigen::MatrixXd, Eigen::MatrixXf;

Embedding::Embedding(const MatrixXf& own, const MatrixXf& near) {
  constexpr double kShrinkage = 0.2;
  constexpr Eigen::Index kAxes = 16;
  constexpr float kLeastDeviation = 1e-3;  // far above rounding
  const auto is_known = own.array() == own.array();
  const Eigen::ArrayXf known = is_known.cast<float>().rowwise().sum().max(1);
  means_ =
      (is_known.select(own, 0).cast<double>().rowwise().sum().array() / known.cast<double>()).cast<float>();
  deviations_ = Eigen::ArrayXf::Ones(own.rows());
  deviations_ = (scores(own).rowwise().squaredNorm().array() / known).sqrt().max(kLeastDeviation);

  const MatrixXd all = scores(own).cast<double>();
  const MatrixXd steps = (near.array() == near.array()).select(all - scores(near).cast<double>(), 0);
  const auto count = double(own.cols());
  const Eigen::GeneralizedSelfAdjointEigenSolver<MatrixXd> solved(
      all * all.transpose() / count,
      steps * steps.transpose() / (2 * count) + kShrinkage * MatrixXd::Identity(own.rows(), own.rows()));
  // Each axis has a noise of 1. It is shrunk by the share of its variance that is noise.
  const Eigen::Index kept = lesser(kAxes, own.rows());
  const Eigen::ArrayXd variances = solved.eigenvalues().tail(kept).array().max(1.01);
  axes_ = (solved.eigenvectors().rightCols(kept) * (1 - 1 / variances).sqrt().matrix().asDiagonal())
              .cast<float>();
}

MatrixXf Embedding::scores(const MatrixXf& features) const {
  const Eigen::ArrayXXf standard = (features.array().colwise() - means_).colwise() / deviations_;
  return (standard == standard).select(standard, 0);
}

}  // namespace nephos
