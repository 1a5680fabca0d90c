#include "core/training/dataset.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "core/random.h"
#include "core/texture/recipe.h"

namespace nephos {

Dataset::Dataset(const std::vector<Sample>& all, std::vector<Feature> names, std::span<const float> table)
    : features(std::move(names)), reach(Recipe{features, 2, {}}.reach()) {
  const size_t width = features.size();
  std::vector<size_t> rows;
  for (size_t row = 0; row < all.size(); ++row) {
    if (std::ranges::any_of(table.subspan(row * width, width), [](float value) { return std::isnan(value); }))
      continue;
    if (codes.empty() || codes.back() != all[row].code) {
      codes.push_back(all[row].code);
      class_start.push_back(size());
    }
    rows.push_back(row);
    samples.push_back(all[row]);
    class_of.push_back(classes() - 1);
  }
  class_start.push_back(size());

  for (size_t f = 0; f < width; ++f) {
    double sum = 0, squares = 0;
    for (const size_t row : rows) {
      values.push_back(table[row * width + f]);
      const double shifted = double(values.back()) - table[rows.front() * width + f];
      sum += shifted;
      squares += shifted * shifted;
    }
    values.resize(values.size() + kPadding);
    const double variance = (squares - sum * sum / size()) / size();
    deviations.push_back(variance > 0 ? std::sqrt(variance) : 1);
  }
}

std::vector<float> Dataset::table(const std::vector<int>& rows) const {
  std::vector<float> cells;
  for (const int row : rows) {
    for (int f = 0; f < int(features.size()); ++f) cells.push_back(column(f)[row]);
  }
  return cells;
}

Dataset Dataset::subset(const std::vector<int>& rows) const {
  std::vector<Sample> kept(rows.size());
  std::ranges::transform(rows, kept.begin(), [&](int row) { return samples[row]; });
  return {kept, features, table(rows)};
}

Dataset Dataset::projected(const Projection& projection) const {
  if (projection.axes.empty()) return *this;
  const int count = int(features.size());
  Dataset result(samples, std::vector<Feature>(projection.outputs(count)),
                 projection.apply(table(first_numbers(size())), count));
  result.reach = reach;
  return result;
}

std::vector<int> first_numbers(size_t count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

std::vector<int> thinned(const std::vector<int>& all, size_t count) {
  std::vector<int> kept(lesser(count, all.size()));
  for (size_t i = 0; i < kept.size(); ++i) kept[i] = all[i * all.size() / kept.size()];
  return kept;
}

bool group_by_scene(std::vector<Sample>& samples) {
  std::map<int, std::set<int>> scenes;
  for (const Sample& sample : samples) scenes[sample.code].insert(sample.ground().image);
  const bool by_scene =
      std::ranges::all_of(scenes, [](const auto& of_class) { return of_class.second.size() > 1; });
  for (Sample& sample : samples) sample.group = by_scene ? sample.ground().image : sample.place;
  return by_scene;
}

std::vector<int> assign_folds(const std::vector<Sample>& samples, uint64_t seed) {
  std::map<uint64_t, std::vector<int>> groups;  // in random order
  for (int i = 0; i < int(samples.size()); ++i)
    groups[scramble(scramble(seed) + samples[i].group)].push_back(i);
  std::vector<int> fold_of(samples.size());
  std::vector<std::map<int, double>> held(kFolds);  // by code
  size_t turn = 0;
  for (const auto& [rank, members] : groups) {
    const auto crowding = [&, &members = members](int fold) {
      double sum = 0;
      for (const int i : members) sum += held[fold][samples[i].code];
      return std::pair(sum, (fold + turn) % kFolds);
    };
    const int fold = std::ranges::min(first_numbers(kFolds), {}, crowding);
    for (const int i : members) fold_of[i] = fold, ++held[fold][samples[i].code];
    ++turn;
  }
  return fold_of;
}

}  // namespace nephos
