#include "test/support/committee_reference.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>
#include <valarray>

namespace nephos::test {
namespace {

// Empty where a pixel or a cell has no valid value.
using Values = std::valarray<double>;

// A function of a place that remembers its results.
class Field {
 public:
  Field(std::function<Values(int, int)> compute = {}) : compute_(std::move(compute)) {}
  const Values& operator()(int x, int y) const {
    const auto found = known_.find({x, y});
    return found != known_.end() ? found->second
                                 : known_.emplace(std::pair(x, y), compute_(x, y)).first->second;
  }

 private:
  std::function<Values(int, int)> compute_;
  mutable std::map<std::pair<int, int>, Values> known_;
};

void add(Values& sum, const Values& values, double weight = 1) {
  if (sum.size() == 0) sum.resize(values.size());
  if (values.size() > 0) sum += values * weight;
}

// Of the square of `side` places from (left, top).
Values sum_of(const Field& field, int left, int top, int side) {
  Values sum;
  for (int i = 0; i < side * side; ++i) add(sum, field(left + i % side, top + i / side));
  return sum;
}

Values sum_around(const Field& field, int x, int y, int radius) {
  return sum_of(field, x - radius, y - radius, 2 * radius + 1);
}

// Between the centres of cells that are `factor` places wide. Empty cells count as 0.
Values interpolated(const Field& cells, int x, int y, int factor) {
  const double u = (x + 0.5) / factor - 0.5, v = (y + 0.5) / factor - 0.5;
  Values sum;
  for (int i = 0; i < 4; ++i) {
    const double column = std::floor(u) + i % 2, row = std::floor(v) + (i >> 1);
    add(sum, cells(int(column), int(row)), (1 - std::abs(u - column)) * (1 - std::abs(v - row)));
  }
  return sum;
}

Values part(const Values& values, size_t first, size_t count) { return values[std::slice(first, count, 1)]; }

Values joined(const Values& a, const Values& b) {
  Values both(a.size() + b.size());
  both[std::slice(0, a.size(), 1)] = a, both[std::slice(a.size(), b.size(), 1)] = b;
  return both;
}

Values components_of(const Spectrum& spectrum, const Block& image, int x, int y) {
  Values scaled(spectrum.bands.size()), components(spectrum.components.size());
  std::vector<size_t> missing;
  for (size_t b = 0; b < scaled.size(); ++b) {
    const BandScaling& band = spectrum.bands[b];
    double value = 0;
    image.visit(band.band, [&](const auto view) { value = view(x, y); });
    if (std::isnan(value)) missing.push_back(b);
    const double t =
        ((band.least ? std::log2(std::max(value, *band.least)) : value) - band.centre) / band.spread;
    scaled[b] =
        std::isnan(value)
            ? 0
            : (std::copysign(std::log2(1 + std::min(std::abs(t), 1e9)), t) - band.mean) / band.deviation;
  }
  if (2 * missing.size() > scaled.size()) return {};
  for (int round = 0; round <= (missing.empty() ? 0 : 16); ++round) {
    for (const size_t b : missing) {
      scaled[b] = 0;
      for (size_t k = 0; k < components.size(); ++k) {
        const double variance = std::pow(spectrum.components[k].deviation, 2);
        scaled[b] += spectrum.components[k].weights[b] * components[k] * variance / (variance + 0.02);
      }
    }
    for (size_t k = 0; k < components.size(); ++k) {
      const std::vector<float>& weights = spectrum.components[k].weights;
      components[k] = std::inner_product(weights.begin(), weights.end(), std::begin(scaled), 0.0);
    }
  }
  return components;
}

// The posteriors with their floor, the novelty, and the winner's lead.
Values evaluate(const Member& member, const std::vector<double>& features) {
  const size_t count = features.size(), dimensions = member.dimensions;
  Values along(member.axes.size() / count), densities(member.classes.size());
  for (size_t at = 0; at < member.axes.size(); ++at) {
    if (!std::isnan(features[at % count]))
      along[at / count] += member.axes[at] * (features[at % count] - member.centre[at % count]);
  }
  double distance = INFINITY;
  for (size_t c = 0; c < densities.size(); ++c) {
    const auto& [weights, patterns, bandwidth, decisive] = member.classes[c];
    for (size_t p = 0; p < weights.size(); ++p) {
      double squares = 0;
      for (size_t d = 0; d < dimensions; ++d) squares += std::pow(along[d] - patterns[p * dimensions + d], 2);
      densities[c] += weights[p] * std::pow(std::min(1 + squares / 32 / bandwidth / bandwidth, 8192.0), -16) /
                      std::pow(bandwidth, dimensions);
      distance = std::min(distance, squares);
    }
  }
  Values sorted = densities;
  std::ranges::sort(sorted, std::greater());
  for (size_t axis = dimensions; axis < along.size(); ++axis) distance += along[axis] * along[axis];
  return joined(densities / densities.sum() + 0.02,
                {member.familiar ? distance / *member.familiar : 0, std::log2(sorted[0] / sorted[1])});
}

// By Gaussian elimination.
Values solved(std::array<Values, 3> rows) {
  for (size_t i = 0; i < 3; ++i) {
    rows[i] /= double(rows[i][i]);
    for (size_t j = 0; j < 3; ++j) rows[j] -= rows[i] * (j == i ? 0 : rows[j][i]);
  }
  return {rows[0][3], rows[1][3], rows[2][3]};
}

class Reference {
 public:
  Reference(const Committee& committee, const Block& image)
      : committee_(committee), image_(image), classes_(committee.priors.size()) {
    components_ = {[&](int x, int y) { return components_of(committee.spectrum, image, x, y); }};
    powers_[0] = {[this](int x, int y) {
      const Values& c = components_(x, y);
      return c.size() == 0 ? c : joined({1, std::pow(c[0], 3)}, joined(c, c * c));
    }};
    for (int d = 0; d < 3; ++d)
      differences_[d][0] = {[this, d](int x, int y) { return differences(x, y, 1 << d); }};
    for (int level = 1; level <= kMaxLevel; ++level) {
      const auto pooled = [](const Field& finer) {
        return Field([&finer](int x, int y) { return sum_of(finer, 2 * x, 2 * y, 2); });
      };
      powers_[level] = pooled(powers_[level - 1]);
      for (Levels& each : differences_) each[level] = pooled(each[level - 1]);
      for (int own = 2; own < level; ++own) contrasts_[own][level] = pooled(contrasts_[own][level - 1]);
      contrasts_[level][level] = {[this, level](int x, int y) { return contrasts(x, y, level); }};
    }
    for (size_t m = 0; m < committee.members.size(); ++m) {
      posteriors_[m] = {[this, m](int x, int y) { return posteriors(committee_.members[m], x, y); }};
      blurred_[m] = {[this, m](int x, int y) {
        return sum_around(posteriors_[m], x, y, committee_.members[m].scale.blur);
      }};
    }
  }

  ReferencePixel at(int x, int y) const {
    if (components_(x, y).size() == 0) return {};
    const Values& own = votes_(x, y);
    Values scores = part(own, 0, classes_);
    if (committee_.smoothing > 0) {
      const Values fits = interpolated(mean_fits_, x, y, 4);
      for (size_t c = 0; c < classes_; ++c) scores[c] = (part(fits, 4 * c, 4) * guide(x, y)).sum();
    }
    decide(x, y, scores);
    const int winner = int(std::ranges::max_element(scores) - std::begin(scores));
    scores = scores.apply([](double score) { return std::max(score, 0.0); });
    scores /= scores.sum();
    Values sorted = scores;
    std::ranges::sort(sorted, std::greater());
    scores = std::pow(scores + 1e-3, double(committee_.smoothing > 0 ? committee_.smoothed_sharpness
                                                                     : committee_.sharpness));
    const double novelty = own[classes_],
                 trust = std::max(1 - lost(x, y), 0.0) / std::max(novelty * novelty, 1.0);
    scores = trust * scores / scores.sum() + (1 - trust) / double(classes_);
    return {{std::begin(scores), std::end(scores)}, winner, sorted[0] - sorted[1], novelty};
  }

 private:
  using Levels = std::array<Field, kMaxLevel + 1>;
  static constexpr std::array<std::pair<int, int>, 4> kOffsets{{{1, 0}, {1, 1}, {0, 1}, {-1, 1}}};

  // 1, and the difference in each direction.
  Values differences(int x, int y, int distance) const {
    Values found(1, 5);
    for (size_t i = 0; i < 4; ++i) {
      const auto [dx, dy] = kOffsets[i];
      const int left = x - distance / 2 * dx, top = y - distance / 2 * dy;
      const Values &a = components_(left, top), &b = components_(left + distance * dx, top + distance * dy);
      if (a.size() == 0 || b.size() == 0) return {};
      found[1 + i] = std::abs(a[0] - b[0]);
    }
    return found;
  }

  // 1, and the mean differences of a cell's brightness and roughness from those of four neighbours.
  Values contrasts(int x, int y, int level) const {
    const auto describe = [&](int column, int row) -> Values {
      const Values &powers = powers_[level](column, row), &pairs = differences_[0][level](column, row);
      return pairs.size() == 0 ? pairs
                               : Values{powers[2] / powers[0], part(pairs, 1, 4).sum() / 4 / pairs[0]};
    };
    Values sum;
    for (const auto& [dx, dy] : kOffsets) {
      if (describe(x, y).size() == 0 || describe(x + dx, y + dy).size() == 0) return {};
      add(sum, std::abs(describe(x, y) - describe(x + dx, y + dy)), 0.25);
    }
    return joined({1}, sum);
  }

  double feature(CellStatistic statistic, int level, int radius, int x, int y) const {
    using enum CellStatistic::Kind;
    const auto [kind, index] = statistic;
    const Levels& fields = kind <= kCube         ? powers_
                           : kind == kDifference ? differences_[index / 4]
                           : kind <= kAnisotropy ? differences_[index]
                                                 : contrasts_[index];
    const Values sums = sum_around(fields[level], x, y, radius);
    if (sums.size() == 0) return NAN;
    const std::vector<Component>& components = committee_.spectrum.components;
    const double floor = 0.02 * components[kind == kDeviation ? index : 0].deviation;
    const Values means = sums / sums[0], logs = std::log(std::abs(means) + floor) / std::log(2);
    switch (kind) {
      case kMean: return means[2 + index];
      case kDeviation:
        return std::log2(means[2 + components.size() + index] - std::pow(means[2 + index], 2) +
                         4 * floor * floor) /
               2;
      case kCube: return means[1];
      case kDifference: return logs[1 + index % 4];
      case kRoughness: return std::log2(part(means, 1, 4).sum() / 4 + floor);
      case kAnisotropy: return std::hypot(logs[1] - logs[3], logs[2] - logs[4]);
      default: return logs[kind == kContrast ? 1 : 2];
    }
  }

  // With the novelty, the lead, and 1.
  Values posteriors(const Member& member, int x, int y) const {
    if (powers_[member.scale.level](x, y).size() == 0) return {};
    std::vector<double> features;
    for (const int radius : member.scale.radii) {
      for (const CellStatistic statistic : member.scale.statistics)
        features.push_back(feature(statistic, member.scale.level, radius, x, y));
    }
    return joined(evaluate(member, features), {1});
  }

  // Multiplies a member's posteriors into the probabilities, and keeps the higher novelty.
  void multiply(Values& votes, const Values& posteriors, double weight) const {
    Values product = part(votes, 0, classes_) * std::pow(part(posteriors, 0, classes_), weight);
    votes = joined(product / product.sum(), {std::max(votes[classes_], posteriors[classes_]), 1});
  }

  Values cell_votes(int x, int y) const {
    if (powers_[2](x, y).size() == 0) return {};
    Values votes(classes_ + 2);
    std::ranges::copy(committee_.priors, std::begin(votes));
    multiply(votes, joined(Values(1, classes_), {0}), 1);
    for (size_t m = 0; m < committee_.members.size(); ++m) {
      const Member& member = committee_.members[m];
      if (member.scale.level == 0) continue;
      Values own = interpolated(blurred_[m], x, y, 1 << (member.scale.level - 2));
      own /= double(own[classes_ + 2]);
      for (int i = 0; i < 9 && member.scale.level == 2; ++i) {
        const Values& other = posteriors_[m](x + i % 3 - 1, y + i / 3 - 1);
        if (other.size() > 0) own[classes_] = std::min(own[classes_], other[classes_]);
      }
      multiply(votes, own, member.weight);
    }
    return votes;
  }

  Values pixel_votes(int x, int y) const {
    Values votes = interpolated(cell_votes_, x, y, 4);
    votes /= double(votes[classes_ + 1]);
    const Member& first = committee_.members.front();
    if (first.scale.level == 0) multiply(votes, posteriors_[0](x, y), first.weight);
    decide(x, y, votes);
    return votes;
  }

  // Gives all the probability to a class whose lead in the network of pixels is decisive.
  void decide(int x, int y, Values& probabilities) const {
    const Member& first = committee_.members.front();
    for (size_t c = 0; first.scale.level == 0 && c < classes_; ++c) {
      const Values& own = posteriors_[0](x, y);
      if (own[c] > 0.5 && own[classes_ + 1] > first.classes[c].decisive)
        probabilities[std::slice(0, classes_, 1)] = 0, probabilities[c] = 1;
    }
  }

  double lost(int x, int y) const {
    double sum = 0;
    for (const BandScaling& band : committee_.spectrum.bands)
      image_.visit(band.band, [&](const auto view) { sum += std::isnan(view(x, y)) ? band.reliance : 0; });
    return sum;
  }

  // Three components, and 1.
  Values guide(int x, int y) const { return joined(part(joined(components_(x, y), Values(3)), 0, 3), {1}); }

  // The guide times each of its own terms, and then times each class's probability.
  Values products(int x, int y) const {
    if (components_(x, y).size() == 0) return {};
    const Values own = guide(x, y), factors = joined(own, part(votes_(x, y), 0, classes_));
    Values all(4 * factors.size());
    for (size_t i = 0; i < all.size(); ++i) all[i] = factors[i / 4] * own[i % 4];
    return all;
  }

  Values fits(int x, int y) const {
    if (cell_products_(x, y).size() == 0) return {};
    Values means = sum_around(cell_products_, x, y, committee_.smoothing), all;
    means /= double(means[15]);
    const Values centre = part(means, 12, 3);
    for (size_t c = 0; c < classes_; ++c) {
      const double probability = means[4 * (4 + c) + 3];
      std::array<Values, 3> rows;
      for (size_t j = 0; j < 3; ++j) {
        rows[j] = joined(part(means, 4 * j, 3) - centre[j] * centre,
                         {means[4 * (4 + c) + j] - probability * centre[j]});
        rows[j][j] += 0.02 * std::max(std::pow(committee_.smoothing / 2.0, 3), 1.0);
      }
      const Values slopes = solved(rows);
      all = joined(all, joined(slopes, {probability - (slopes * centre).sum()}));
    }
    return all;
  }

  const Committee& committee_;
  const Block& image_;
  size_t classes_;
  Field components_;
  Levels powers_;                      // 1, the first component's cube, the components and their squares
  std::array<Levels, 3> differences_;  // by distance
  std::array<Levels, kMaxLevel + 1> contrasts_;  // by the level at which they are taken
  std::array<Field, kMaxMembers> posteriors_, blurred_;
  Field cell_votes_{[this](int x, int y) { return cell_votes(x, y); }};
  Field votes_{[this](int x, int y) { return pixel_votes(x, y); }};
  Field products_{[this](int x, int y) { return products(x, y); }};
  Field cell_products_{[this](int x, int y) { return sum_of(products_, 4 * x, 4 * y, 4); }};
  Field fits_{[this](int x, int y) { return fits(x, y); }};
  Field mean_fits_{[this](int x, int y) { return sum_around(fits_, x, y, committee_.smoothing); }};
};

}  // namespace

std::vector<ReferencePixel> reference_map(const Committee& committee, const Block& image) {
  const Reference reference(committee, image);
  std::vector<ReferencePixel> pixels;
  for (int y = 0; y < image.rect.rows; ++y) {
    for (int x = 0; x < image.rect.cols; ++x) pixels.push_back(reference.at(x, y));
  }
  return pixels;
}

}  // namespace nephos::test
