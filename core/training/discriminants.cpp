#include "core/training/discriminants.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nephos {
namespace {

using Matrix = std::vector<std::vector<double>>;

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// a·bᵀ
Matrix times_transposed(const Matrix& a, const Matrix& b) {
  Matrix product(a.size());
  for (size_t i = 0; i < a.size(); ++i) {
    for (const auto& row : b) product[i].push_back(dot(a[i], row));
  }
  return product;
}

// Jacobi's rotations, until the symmetric `a` holds its eigenvalues on its diagonal. The rows of `basis` turn
// with it.
void diagonalise(Matrix& a, Matrix& basis) {
  for (int sweep = 0; sweep < 10; ++sweep) {
    for (size_t p = 0; p < a.size(); ++p) {
      for (size_t q = p + 1; q < a.size(); ++q) {
        if (std::abs(a[p][q]) < 1e-12) continue;
        const double theta = (a[q][q] - a[p][p]) / (2 * a[p][q]);
        const double tangent = std::copysign(1.0, theta) / (std::abs(theta) + std::sqrt(theta * theta + 1));
        const double cosine = 1 / std::sqrt(tangent * tangent + 1), sine = tangent * cosine;
        const auto turn = [=](double& x, double& y) {
          std::tie(x, y) = std::pair(cosine * x - sine * y, sine * x + cosine * y);
        };
        for (auto& row : a) turn(row[p], row[q]);
        for (size_t k = 0; k < a.size(); ++k) turn(a[p][k], a[q][k]), turn(basis[p][k], basis[q][k]);
      }
    }
  }
}

}  // namespace

Projection discriminants(const Dataset& data) {
  // Added to the variance within classes: a few labelled areas understate it, most where it seems least.
  constexpr double kShrinkage = 0.003;
  const size_t count = data.features.size();
  Matrix residuals(count), class_means(count), basis(count, std::vector<double>(count));
  std::vector<double> means;
  for (size_t f = 0; f < count; ++f) {
    const float* column = data.column(int(f));
    means.push_back(std::accumulate(column, column + data.size(), 0.0) / data.size());
    for (int c = 0; c < data.classes(); ++c) {
      const std::span members(column + data.class_start[c], column + data.class_start[c + 1]);
      const double mean = std::accumulate(members.begin(), members.end(), 0.0) / double(members.size());
      class_means[f].push_back((mean - means[f]) / data.deviations[f]);
      for (const float value : members)
        residuals[f].push_back((value - mean) / data.deviations[f] / std::sqrt(data.size()));
    }
    basis[f][f] = 1;
  }

  Matrix within = times_transposed(residuals, residuals);
  diagonalise(within, basis);
  for (size_t k = 0; k < count; ++k) {
    for (double& weight : basis[k]) weight /= std::sqrt(within[k][k] + kShrinkage);
  }
  Matrix between =
      times_transposed(times_transposed(basis, times_transposed(class_means, class_means)), basis);
  diagonalise(between, basis);

  std::vector<int> order = first_numbers(count);
  std::ranges::stable_sort(order, std::greater(), [&](int k) { return between[k][k]; });
  Projection projection;
  for (const int k : order) {
    for (size_t f = 0; f < count; ++f) basis[k][f] /= data.deviations[f];
    projection.axes.push_back(-dot(basis[k], means));
    projection.axes.insert(projection.axes.end(), basis[k].begin(), basis[k].end());
  }
  return projection;
}

}  // namespace nephos
