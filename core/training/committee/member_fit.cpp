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

  // For components. A handful of samples cannot tell whether a faint one is signal, so it is not blown up to
  // the size of the first.
  void level_out() {
    const float share = lesser(float(values.rows()) / float(values.cols()), 1.F);
    const VectorXf levelled = deviations.cwiseMax(share * share * deviations.maxCoeff());
    values = deviations.cwiseQuotient(levelled).asDiagonal() * values;
    deviations = levelled;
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

// In standard deviations of a class, before the kernel widens by what condensing loses. Neighbouring samples
// of a wide window are nearly the same, so it needs more.
double least_bandwidth(const Scale& scale) {
  return std::array{0.15, 0.15, 0.3, 0.35, 0.6, 0.7}[scale.level];
}

// That of a class's kernel, if it had its own.
double kernel_variance(const Scale& scale, const MatrixXf& points, double lost_variance) {
  const double variance = (points.colwise() - points.rowwise().mean()).squaredNorm() / double(points.size());
  return least_bandwidth(scale) * least_bandwidth(scale) * variance + lost_variance;
}

// With one bandwidth for all, a broad class would blur the difference between two tight ones. But a few
// samples say little of a class's spread, and it then keeps close to the pooled one.
double bandwidth(double own_variance, double pooled_variance, size_t samples) {
  constexpr double kEnough = 200;
  return std::sqrt(pooled_variance *
                   std::pow(own_variance / pooled_variance + 1e-5, lesser(double(samples) / kEnough, 1.0)));
}

// Keeps the kernels' heights within 2^18 of each other, for which float32 has room.
void limit_bandwidths(Member& member) {
  const float widest = std::ranges::max_element(member.classes, {}, &Member::Class::bandwidth)->bandwidth;
  for (Member::Class& each : member.classes)
    each.bandwidth = greater(each.bandwidth, widest * std::exp2(-18.F / float(member.dimensions)));
}

}  // namespace

Member fit_member(Member member, const Table& features, const std::vector<FitRow>& rows,
                  const FitOptions& options) {
  Scores scores(features, rows);
  if (member.scale.level == 0) scores.level_out();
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
  member.classes.assign(options.classes, {{}, {}, 0});
  std::map<int, double> variances;
  double pooled = least_bandwidth(member.scale) * least_bandwidth(member.scale);
  for (const auto& [index, own] : classes) {
    const MatrixXf points = coordinates(Eigen::all, own);
    Condensed condensed =
        condense({points.data(), size_t(points.size())}, member.dimensions, options.patterns);
    member.classes[index] = std::move(condensed.patterns);
    variances[index] = kernel_variance(member.scale, points, condensed.variance);
    pooled += condensed.variance / double(classes.size());
  }
  const bool is_wide = member.scale.level == kMaxLevel;  // few of its samples are independent
  for (const auto& [index, own] : classes)
    member.classes[index].bandwidth =
        float(options.sigma.value_or(bandwidth(variances[index], pooled, is_wide ? 0 : own.size())));
  limit_bandwidths(member);
  return member;
}

}  // namespace nephos
