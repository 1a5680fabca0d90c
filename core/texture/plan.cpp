#include "core/texture/plan.h"

#include <algorithm>
#include <cstdlib>
#include <tuple>
#include <utility>

namespace nephos {
namespace {

FeatureGroup group_for(const Feature& feature) {
  FeatureGroup group;
  group.band = feature.band;
  const auto [rx, ry] = feature.radius;
  group.of_runs = feature.basis() == Basis::kWindowRuns;
  for (const auto [dx, dy] : feature.directions.offsets()) {
    if (group.of_runs) {
      group.directions.push_back({{}, Rect{0, 0, 1, 1}.padded(feature.radius), downwards({dx, dy})});
      continue;
    }
    const Rect anchors{-rx + greater(0, -dx), -ry + greater(0, -dy), 2 * rx + 1 - std::abs(dx),
                       2 * ry + 1 - std::abs(dy)};
    if (anchors.cols > 0 && anchors.rows > 0) group.directions.push_back({{dx, dy}, anchors});
  }
  return group;
}

}  // namespace

SumSet needs_of(Formula formula) {
  struct Recorder {
    SumSet& read;
    double operator[](int sum) const {
      read.add(Sum(sum));
      return 1;
    }
  };
  SumSet needs;
  evaluate(formula, Recorder{needs}, 2);
  return needs;
}

Plan::Plan(Recipe from) : recipe(std::move(from)) {
  recipe.validate();
  std::vector<std::tuple<int, Radius, Directions, bool>> keys;
  int longest = 0;
  for (int plane = 0; plane < int(recipe.features.size()); ++plane) {
    const Feature& feature = recipe.features[plane];
    if (feature.basis() == Basis::kPixel) {
      pixels.push_back({feature.band, plane});
      continue;
    }
    const std::tuple key{feature.band, feature.radius, feature.directions,
                         feature.basis() == Basis::kWindowRuns};
    if (feature.basis() == Basis::kWindowRuns)
      longest = greater(longest, 2 * greater(feature.radius.x, feature.radius.y) + 1);
    const size_t index = std::ranges::find(keys, key) - keys.begin();
    if (index == keys.size()) {
      keys.push_back(key);
      groups.push_back(group_for(feature));
    }
    groups[index].outputs.push_back({feature.statistic->formula, plane});
    groups[index].needs.bits |= needs_of(feature.statistic->formula).bits;
  }

  runs = RunTable(recipe.levels, longest);
  int largest_count = 0;
  for (FeatureGroup& group : groups) {
    group.histograms = histograms_for(group.needs);
    for (const HistogramSums& sums : group.histograms) {
      for (const PairWindow& window : group.directions) {
        largest_count = greater(largest_count, entries_per_pair(sums.histogram) * int(window.anchors.area()));
      }
    }
  }
  count_bits = count_bits_table(largest_count);
}

}  // namespace nephos
