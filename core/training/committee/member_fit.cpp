#include "core/training/committee/member_fit.h"

#include <cmath>
#include <map>

#include <Eigen/Eigenvalues>

#include "core/training/committee/condensing.h"

namespace nephos {
namespace {

using Eigen::Index, Eigen::MatrixXd, Eigen::MatrixXf, Eigen::VectorXf;

// Features with a column for each sample, standardised. No-data becomes the mean.
struct Scores {
  Scores(const Table& features, const std::vector<FitRow>& rows)
      : values(features.columns(), rows.size()), means(features.columns()), deviations(features.columns()) {
    constexpr double kLeastDeviation = 1e-4;  // far above rounding
    Eigen::ArrayXd column(rows.size());
    for (int f = 0; f < features.columns(); ++f) {
      for (Index i = 0; i < column.size(); ++i) column[i] = features(rows[i].row, f);
      const auto known = double(greater<Index>((column == column).count(), 1));
      means[f] = float((column == column).select(column, 0).sum() / known);
      column = (column == column).select(column - means[f], 0);
      const double deviation = std::sqrt(column.square().sum() / known);
      deviations[f] = deviation > kLeastDeviation ? float(deviation) : 1;
      values.row(f) = (column / deviations[f]).cast<float>();
    }
  }

  MatrixXf values;
  VectorXf means, deviations;
};

using Groups = std::map<int, std::vector<Index>>;

MatrixXd scatter(const MatrixXf& columns) {
  MatrixXf lower = MatrixXf::Zero(columns.rows(), columns.rows());
  lower.selfadjointView<Eigen::Lower>().rankUpdate(columns);
  return lower.cast<double>();
}

// Fisher's axes as columns, the best separating first, with every class counting the same.
MatrixXf discriminants(const MatrixXf& scores, const std::vector<FitRow>& rows, const Groups& classes) {
  // Added to the variance within classes, which a few labelled areas understate, most where it seems least.
  // It grows where there are few samples for each feature, as with points.
  const double shrinkage = 0.002 + 0.15 * double(scores.rows()) / double(scores.cols());
  // What differs between a class's areas counts again within classes, since new ground will differ in it too.
  // A little of it counts between them, so that the last axis parts the kinds that a class is made of.
  constexpr double kAreasWithin = 0.5, kAreasBetween = 0.1;
  const Index count = scores.rows();
  MatrixXf means(count, classes.size()), residuals(count, scores.cols()), areas(count, scores.cols());
  Index class_count = 0, area_count = 0;
  for (const auto& [index, members] : classes) {
    const VectorXf mean = means.col(class_count++) = scores(Eigen::all, members).rowwise().mean();
    const float weight = 1 / std::sqrt(float(members.size() * classes.size()));
    Groups groups;
    for (const Index i : members)
      residuals.col(i) = (scores.col(i) - mean) * weight, groups[rows[i].group].push_back(i);
    for (const auto& [group, own] : groups)
      areas.col(area_count++) = residuals(Eigen::all, own).rowwise().sum() / std::sqrt(float(own.size()));
  }
  const MatrixXd of_areas = scatter(areas.leftCols(area_count));
  const MatrixXd between =
      scatter(means.colwise() - means.rowwise().mean()) / class_count + kAreasBetween * of_areas;
  const MatrixXd within =
      scatter(residuals) + kAreasWithin * of_areas + shrinkage * MatrixXd::Identity(count, count);
  return Eigen::GeneralizedSelfAdjointEigenSolver<MatrixXd>(between, within)
      .eigenvectors()
      .rowwise()
      .reverse()
      .cast<float>();
}

}  // namespace

Member fit_member(Member member, const Table& features, const std::vector<FitRow>& rows,
                  const FitOptions& options) {
  const Scores scores(features, rows);
  Groups classes;
  for (Index i = 0; i < std::ssize(rows); ++i) classes[rows[i].index].push_back(i);
  // As many as there can be differences between the classes, and one more for their shapes.
  member.dimensions = std::min({options.classes, features.columns(), kMaxAxes});
  const MatrixXf axes = discriminants(scores.values, rows, classes)
                            .leftCols(member.familiar ? features.columns() : member.dimensions);
  const MatrixXf unscaled = axes.array().colwise() / scores.deviations.array();
  member.centre.assign(scores.means.begin(), scores.means.end());
  member.axes.assign(unscaled.data(), unscaled.data() + unscaled.size());

  const MatrixXf coordinates = axes.leftCols(member.dimensions).transpose() * scores.values;
  double lost = 0;
  member.classes.resize(options.classes);
  for (const auto& [index, own] : classes) {
    const MatrixXf points = coordinates(Eigen::all, own);
    Condensed condensed =
        condense({points.data(), size_t(points.size())}, member.dimensions, options.patterns);
    member.classes[index] = std::move(condensed.patterns);
    lost += condensed.variance / double(classes.size());
  }
  // The kernel widens by what condensing lost.
  member.bandwidth = float(options.sigma.value_or(std::sqrt(member.bandwidth * member.bandwidth + lost)));
  return member;
}

}  // namespace nephos
