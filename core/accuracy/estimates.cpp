#include "core/accuracy/estimates.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/portable.h"

namespace nephos {
namespace {

constexpr double kZ = 1.96;

// Whether a pair of a mapped and a reference class counts in a total.
using Condition = std::function<bool(int mapped, int reference)>;

class Estimator {
 public:
  Estimator(const std::vector<double>& areas, const std::vector<SampleUnit>& sample)
      : units(areas.size()), areas_(areas), sample_(sample), weights_(areas.size()) {
    for (const auto& [observations, copies] : sample) {
      for (int last = -1; const Observation& each : observations) {
        weights_[each.stratum] += double(copies) * each.weight;
        if (each.stratum != last) units[last = each.stratum] += copies;
        strata_are_classes_ &= each.stratum == each.mapped;
      }
    }
  }

  // The share of `part` in `whole`. If that is one mapped class, `row` names it.
  std::optional<Estimate> ratio(const Condition& part, const Condition& whole, int row = kOffTheMap) const {
    std::vector<double> parts(areas_.size()), wholes(parts);  // as shares of each stratum
    double total = 0, value = 0, squares = 0;
    for (const auto& [observations, copies] : sample_) {
      double own = 0;
      for (const auto& [h, mapped, reference, weight] : observations) {
        if (mapped == kOffTheMap || !whole(mapped, reference)) continue;
        const double share = weight / weights_[h];
        own += areas_[h] * share, wholes[h] += double(copies) * share;
        if (part(mapped, reference)) parts[h] += double(copies) * share;
      }
      squares += double(copies) * own * own;
    }
    for (size_t h = 0; h < areas_.size(); ++h) total += areas_[h] * wholes[h], value += areas_[h] * parts[h];
    if (total == 0) return std::nullopt;
    value = lesser(value / total, 1.0);

    double variance = 0;
    for (const auto& [observations, copies] : sample_) {
      double deviation = 0;
      for (const auto& [h, mapped, reference, weight] : observations) {
        if (units[h] < 2) continue;
        const bool counts = mapped != kOffTheMap && whole(mapped, reference);
        const double residual =
            (counts ? int(part(mapped, reference)) - value : 0) - (parts[h] - value * wholes[h]);
        deviation += areas_[h] * weight / weights_[h] * residual * std::sqrt(1 + 1 / double(units[h] - 1));
      }
      variance += double(copies) * std::pow(deviation / total, 2);
    }

    double unknown = 0;
    for (int h = 0; h < int(areas_.size()); ++h) {
      if (units[h] < 2 && (row == kOffTheMap || row == h || !strata_are_classes_))
        unknown += areas_[h] / total;
    }
    // The size of a simple random sample that is as precise; without a variance, Kish's.
    constexpr double kRounding = 1e-24;
    const double size = variance > kRounding ? value * (1 - value) / variance : total * total / squares;
    const double pull = kZ * kZ / size, centre = (value + pull / 2) / (1 + pull),
                 reach = std::sqrt(pull * (value * (1 - value) + pull / 4)) / (1 + pull) + unknown;
    return Estimate{
        value, lesser((variance > kRounding ? kZ * std::sqrt(variance) : 0) + unknown, greater(unknown, 1.0)),
        std::clamp(centre - reach, 0.0, value), std::clamp(centre + reach, value, 1.0)};
  }

  std::vector<int64_t> units;

 private:
  const std::vector<double>& areas_;
  const std::vector<SampleUnit>& sample_;
  std::vector<double> weights_;  // of each stratum's observations together
  bool strata_are_classes_ = true;
};

std::optional<Estimate> exactly(double part, double whole) {
  const double share = part / whole;
  return whole > 0 ? std::optional(Estimate{share, 0, share, share}) : std::nullopt;
}

}  // namespace

Accuracy estimate_from_sample(int classes, const std::vector<double>& stratum_areas,
                              const std::vector<SampleUnit>& sample) {
  const Estimator estimator(stratum_areas, sample);
  const Condition all = [](int /*mapped*/, int /*reference*/) { return true; }, agree = std::equal_to();
  Accuracy found{estimator.ratio(agree, all).value(),
                 {},
                 std::vector(classes, std::vector<Estimate>(classes)),
                 estimator.units};
  for (int c = 0; c < classes; ++c) {
    const Condition in_row = [c](int mapped, int /*reference*/) { return mapped == c; };
    const Condition in_column = [c](int /*mapped*/, int reference) { return reference == c; };
    found.classes.push_back({estimator.ratio(in_column, all).value(), estimator.ratio(agree, in_row, c),
                             estimator.ratio(agree, in_column)});
  }
  for (const SampleUnit& unit : sample) {
    for (const Observation& seen : unit.observations) {
      if (seen.mapped == kOffTheMap || found.matrix[seen.mapped][seen.reference].value > 0) continue;
      const auto in_cell = [&](int mapped, int reference) {
        return mapped == seen.mapped && reference == seen.reference;
      };
      found.matrix[seen.mapped][seen.reference] = estimator.ratio(in_cell, all, seen.mapped).value();
    }
  }
  return found;
}

Accuracy estimate_from_census(const std::vector<std::vector<double>>& areas) {
  const size_t classes = areas.size();
  std::vector<double> rows(classes), columns(classes);
  double total = 0, agreed = 0;
  for (size_t i = 0; i < classes; ++i) {
    for (size_t j = 0; j < classes; ++j) rows[i] += areas[i][j], columns[j] += areas[i][j];
    total += rows[i], agreed += areas[i][i];
  }
  Accuracy found{exactly(agreed, total).value(), {}, std::vector<std::vector<Estimate>>(classes), {}};
  for (size_t c = 0; c < classes; ++c) {
    found.classes.push_back({exactly(columns[c], total).value(), exactly(areas[c][c], rows[c]),
                             exactly(areas[c][c], columns[c])});
    for (const double area : areas[c]) found.matrix[c].push_back(exactly(area, total).value());
  }
  return found;
}

}  // namespace nephos
