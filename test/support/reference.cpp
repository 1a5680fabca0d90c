#include "test/support/reference.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <string>

#include "core/text.h"

namespace nephos::test {
namespace {

using Real = long double;
using Table = std::map<std::string, Real>;

// How often each value occurs.
struct Distribution {
  std::map<int, Real> counts;
  Real total = 0;

  void add(int value) { counts[value] += 1, total += 1; }
  template <class Function>
  Real expect(Function of) const {
    Real sum = 0;
    for (const auto& [value, count] : counts) sum += count * of(Real(value), count / total);
    return sum / total;
  }
  Real mean() const {
    return expect([](Real x, Real) { return x; });
  }
  Real central(int order) const {
    return expect([order, m = mean()](Real x, Real) { return std::pow(x - m, order); });
  }
  Real energy() const {
    return expect([](Real, Real p) { return p; });
  }
  Real entropy() const {
    return expect([](Real, Real p) { return -std::log2(p); });
  }
};

Table first_order(const Distribution& v) {
  const Real variance = v.central(2);
  return {{"stats.mean", v.mean()},
          {"stats.stddev", std::sqrt(variance)},
          {"stats.skewness", variance > 0 ? v.central(3) / std::pow(variance, 1.5L) : 0},
          {"stats.kurtosis", variance > 0 ? v.central(4) / (variance * variance) - 3 : 0},
          {"stats.energy", v.energy()},
          {"stats.entropy", v.entropy()}};
}

Table second_order(const std::vector<std::pair<int, int>>& pairs) {
  Distribution cell, level, total, difference, gap, product;
  for (const auto& [a, b] : pairs) {
    cell.add(a * 256 + b), cell.add(b * 256 + a), level.add(a), level.add(b);
    total.add(a + b), difference.add(a - b), gap.add(std::abs(a - b)), product.add(a * b);
  }
  const Real mean = level.mean(), variance = level.central(2), hx = level.entropy(), hxy = cell.entropy();
  const Real covariance = cell.expect(
      [mean](Real code, Real) { return (std::floor(code / 256) - mean) * (std::fmod(code, 256) - mean); });
  const Table glcm{
      {"energy", cell.energy()},
      {"entropy", hxy},
      {"maxprob", std::ranges::max_element(cell.counts, {}, [](auto entry) { return entry.second; })->second /
                      cell.total},
      {"contrast", gap.expect([](Real g, Real) { return g * g; })},
      {"dissimilarity", gap.mean()},
      {"homogeneity", gap.expect([](Real g, Real) { return 1 / (1 + g * g); })},
      {"mean", mean},
      {"variance", variance},
      {"correlation", variance > 0 ? covariance / variance : 1},
      {"autocorrelation", product.mean()},
      {"shade", total.central(3)},
      {"prominence", total.central(4)},
      {"sumaverage", total.mean()},
      {"sumvariance", total.central(2)},
      {"sumentropy", total.entropy()},
      {"diffvariance", gap.central(2)},
      {"diffentropy", gap.entropy()},
      {"imc1", variance > 0 ? (hxy - 2 * hx) / hx : 0},
      {"imc2", std::sqrt(std::max(0.L, 1 - std::exp2(-2 * (2 * hx - hxy))))}};
  Table all{{"gldv.mean", gap.mean()},
            {"gldv.stddev", std::sqrt(gap.central(2))},
            {"gldv.contrast", glcm.at("contrast")},
            {"gldv.homogeneity", glcm.at("homogeneity")},
            {"gldv.energy", gap.energy()},
            {"gldv.entropy", gap.entropy()},
            {"gldv.shade", gap.central(3)},
            {"gldv.prominence", gap.central(4)},
            {"sadh.energy", total.energy() * difference.energy()},
            {"sadh.entropy", total.entropy() + difference.entropy()}};
  for (const auto& [name, value] : glcm) all["glcm." + name] = value;
  for (const char* name :
       {"mean", "variance", "correlation", "contrast", "homogeneity", "shade", "prominence"}) {
    all[std::string("sadh.") + name] = glcm.at(name);
  }
  return all;
}

// Of pairs of a level, from 1, and a length.
Table run_lengths(const std::vector<std::pair<int, int>>& runs) {
  Distribution level, length;
  for (const auto& [g, l] : runs) level.add(g), length.add(l);
  const auto emphasis = [&](int of_level, int of_length) {
    Real sum = 0;
    for (const auto& [g, l] : runs) sum += std::pow(Real(g), of_level) * std::pow(Real(l), of_length);
    return sum / level.total;
  };
  return {{"glrl.sre", emphasis(0, -2)},
          {"glrl.lre", emphasis(0, 2)},
          {"glrl.lgre", emphasis(-2, 0)},
          {"glrl.hgre", emphasis(2, 0)},
          {"glrl.srlge", emphasis(-2, -2)},
          {"glrl.srhge", emphasis(2, -2)},
          {"glrl.lrlge", emphasis(-2, 2)},
          {"glrl.lrhge", emphasis(2, 2)},
          {"glrl.glnu", level.energy() * level.total},
          {"glrl.rlnu", length.energy() * length.total},
          {"glrl.rp", 1 / length.mean()}};
}

double value_at(const Block& block, int number, int x, int y) {
  if (!block.rect.contains(x, y)) return NAN;
  const Band& band = block.bands.at(number);
  const size_t at = block.rect.index(x, y);
  const double stored = std::visit([at](const auto& values) { return double(values[at]); }, band.stored);
  const Calibration& c = band.calibration;
  const bool masked = !band.mask.empty() && band.mask[at] == 0;
  if (masked || !std::isfinite(stored) || stored == c.file_nodata || stored == c.user_nodata) return NAN;
  return stored * c.scale + c.offset;
}

// Every statistic with the band, window and directions of `feature`. A missing name is no-data.
Table window_statistics(const Block& block, const Recipe& recipe, const Feature& feature, int x, int y) {
  const Rect window = Rect{x, y, 1, 1}.padded(feature.radius).cropped(block.rect);
  const Range range = recipe.ranges.at(feature.band);
  const auto level = [&](int px, int py) {
    const double value = window.contains(px, py) ? value_at(block, feature.band, px, py) : NAN;
    if (std::isnan(value)) return -1;
    if (recipe.uneven.contains(feature.band))
      return int(std::ranges::count_if(recipe.uneven.at(feature.band).cuts,
                                       [&](double cut) { return cut <= value; }));
    if (range.high == range.low) return 0;
    return int(std::clamp(std::floor((value - range.low) * recipe.levels / (range.high - range.low)), 0.0,
                          recipe.levels - 1.0));
  };
  if (level(x, y) < 0) return {};

  std::vector<Table> directions;
  for (const auto [dx, dy] : feature.directions.offsets()) {
    std::vector<std::pair<int, int>> pairs, runs;
    Distribution levels;
    for (int py = window.y; py < window.bottom(); ++py) {
      for (int px = window.x; px < window.right(); ++px) {
        const int a = level(px, py), b = level(px + dx, py + dy);
        if (a >= 0 && b >= 0) pairs.emplace_back(a, b), levels.add(a);
        if (feature.basis() != Basis::kWindowRuns || a < 0 || level(px - dx, py - dy) == a) continue;
        int length = 1;
        while (level(px + length * dx, py + length * dy) == a) ++length;
        runs.emplace_back(a + 1, length);
      }
    }
    if (!runs.empty())
      directions.push_back(run_lengths(runs));
    else if (!pairs.empty())
      directions.push_back(feature.basis() == Basis::kWindowPairs ? second_order(pairs)
                                                                  : first_order(levels));
  }
  Table mean;
  for (const Table& direction : directions) {
    for (const auto& [name, value] : direction) mean[name] += value / Real(directions.size());
  }
  return mean;
}

}  // namespace

std::vector<double> reference_features(const Block& block, const Recipe& recipe, int x, int y) {
  std::map<std::string, Table> by_window;
  std::vector<double> values;
  for (const Feature& feature : recipe.features) {
    if (feature.basis() == Basis::kPixel) {
      values.push_back(value_at(block, feature.band, x, y));
      continue;
    }
    const std::string name(feature.statistic->name),
        window = text(int(feature.basis()), feature.name().substr(name.size()));
    if (!by_window.contains(window)) by_window[window] = window_statistics(block, recipe, feature, x, y);
    values.push_back(by_window[window].empty() ? NAN : double(by_window[window].at(name)));
  }
  return values;
}

std::vector<double> reference_posteriors(const Model& model, std::span<const float> query) {
  const auto z_scores = [&](std::span<const float> features) {
    std::vector<double> scores;
    for (size_t k = 0; k < model.pnn().centre.size(); ++k) {
      double value = features[k];
      if (!model.pnn().projection.axes.empty()) {
        const double* axis = &model.pnn().projection.axes[k * (features.size() + 1)];
        value = float(std::inner_product(features.begin(), features.end(), axis + 1, axis[0]));
      }
      scores.push_back((value - model.pnn().centre[k]) / model.pnn().scale[k]);
    }
    return scores;
  };
  const std::vector<double> point = z_scores(query);
  std::vector<std::vector<double>> distances;
  double nearest = INFINITY;
  for (const Pnn::Class& each : model.pnn().classes) {
    distances.emplace_back();
    for (size_t first = 0; first < each.patterns.size(); first += query.size()) {
      const std::vector<double> pattern = z_scores({&each.patterns[first], query.size()});
      const double squared = std::inner_product(point.begin(), point.end(), pattern.begin(), 0.0, std::plus(),
                                                [](double a, double b) { return (a - b) * (a - b); });
      distances.back().push_back(squared);
      nearest = std::min(nearest, squared);
    }
  }
  std::vector<double> posteriors;
  double total = 0;
  for (size_t c = 0; c < distances.size(); ++c) {
    double sum = 0;
    for (const double squared : distances[c])
      sum += std::exp((nearest - squared) / (2 * model.pnn().sigma * model.pnn().sigma));
    posteriors.push_back(model.pnn().classes[c].prior * sum / double(distances[c].size()));
    total += posteriors.back();
  }
  for (double& posterior : posteriors) posterior /= total;
  return posteriors;
}

}  // namespace nephos::test
