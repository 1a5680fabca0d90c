// Coordinates in which ground of one kind lies together, found without labels: the maximum autocorrelation
// factors of Switzer and Green (1984). Nearby pixels are mostly of one kind, so what differs between them is
// noise, as what differs within a class is to a discriminant analysis.
#pragma once

#include <Eigen/Core>

namespace nephos {

class Embedding {
 public:
  // Both have a column of features for each sample: its own, and those of a place near it. NaN counts as the
  // mean.
  Embedding(const Eigen::MatrixXf& own, const Eigen::MatrixXf& near);

  Eigen::MatrixXf of(const Eigen::MatrixXf& features) const { return axes_.transpose() * scores(features); }

 private:
  Eigen::MatrixXf scores(const Eigen::MatrixXf& features) const;

  Eigen::ArrayXf means_, deviations_;
  Eigen::MatrixXf axes_;
};

}  // namespace nephos
