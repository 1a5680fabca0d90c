#include "core/texture/zones/maximal_correlation.h"

#include <map>

#include <Eigen/Eigenvalues>

namespace nephos {

// With the margins in a diagonal D, Haralick's Q is similar to the square of D^−½ P D^−½. So the root of its
// second eigenvalue is the second of that symmetric matrix, by size.
double maximal_correlation(std::span<const PairCounts::Cell> cells) {
  std::array<int, kMaxLevels> numbers{};  // of the levels that occur, from 1
  int size = 0;
  for (const PairCounts::Cell& cell : cells) {
    for (const Level level : {cell.a, cell.b}) numbers[level] = numbers[level] > 0 ? numbers[level] : ++size;
  }
  if (size == 1) return 1;
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(size, size);
  for (const auto [a, b, count] : cells)
    matrix(numbers[a] - 1, numbers[b] - 1) += double(count),
        matrix(numbers[b] - 1, numbers[a] - 1) += double(count);
  const Eigen::VectorXd scale = matrix.rowwise().sum().array().rsqrt();
  const Eigen::VectorXd ascending =
      Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>(scale.asDiagonal() * matrix * scale.asDiagonal(),
                                                     Eigen::EigenvaluesOnly)
          .eigenvalues();
  return lesser(greater(std::abs(ascending[0]), std::abs(ascending[size - 2])), 1.0);
}

}  // namespace nephos
