#include "core/training/committee/cross_validation.h"

#include <algorithm>
#include <array>
#include <set>

#include "core/committee/voting.h"
#include "core/parallel.h"
#include "core/training/dataset.h"

namespace nephos {
namespace {

// Whether each sample is outside the fold, and `distance` to twice that from all of its class inside.
std::vector<char> clear_of(int fold, const std::vector<int>& fold_of, const std::vector<Sample>& samples,
                           int distance) {
  using Square = std::array<int, 4>;
  const auto square_of = [=](const Sample& sample) {
    const ImagePixel ground = sample.ground();
    return Square{ground.image, sample.code, ground.x / distance, ground.y / distance};
  };
  std::set<Square> held, near;
  for (size_t i = 0; i < samples.size(); ++i) {
    if (fold_of[i] == fold) held.insert(square_of(samples[i]));
  }
  for (const auto& [image, code, x, y] : held) {
    for (int i = 0; i < 9; ++i) near.insert({image, code, x + i % 3 - 1, y + i / 3 - 1});
  }
  std::vector<char> clear;
  std::map<int, std::set<int>> others, left;  // each class's groups outside the fold
  for (size_t i = 0; i < samples.size(); ++i) {
    if (fold_of[i] != fold) others[samples[i].code].insert(samples[i].group);
    if (clear.emplace_back(!near.contains(square_of(samples[i]))))
      left[samples[i].code].insert(samples[i].group);
  }
  // Where labels are that dense, the map too has one close to every pixel.
  constexpr size_t kMany = 10;
  for (size_t i = 0; i < samples.size(); ++i) {
    const size_t count = others[samples[i].code].size();
    if (count >= kMany && 2 * left[samples[i].code].size() < count) clear[i] = char(fold_of[i] != fold);
  }
  return clear;
}

// As many of each class, in their order. More would change no figure, and only take time.
std::vector<FitRow> some_of(const std::vector<FitRow>& rows, int classes) {
  constexpr int kRows = 6000;
  std::vector<std::vector<int>> by_class(classes);
  for (const FitRow& row : rows) by_class[row.index].push_back(row.row);
  std::vector<FitRow> kept;
  for (const std::vector<int>& own : by_class) {
    for (const int row : thinned(own, greater(kRows / classes, 20))) kept.push_back(rows[row]);
  }
  std::ranges::sort(kept, {}, &FitRow::row);
  return kept;
}

}  // namespace

// The narrow members share one distance, about their mean radius by weight, so that all test the same
// samples.
int closeness(const Scale& scale) { return scale.level < kMaxLevel ? 10 : scale.width() / 2; }

CrossValidation::CrossValidation(const std::vector<Sample>& samples, const Examples& examples,
                                 const std::vector<Member>& members, const FitOptions& options, uint64_t seed)
    : rows(some_of(examples.rows, options.classes)), sample_count(int(samples.size())) {
  posteriors.assign(members.size(), Table(int(rows.size()), options.classes + 2));
  testable.assign(members.size(), std::vector<char>(rows.size()));
  const std::vector<int> fold_of = assign_folds(samples, seed);
  parallel_for(members.size() * kFolds, [&](size_t task) {
    const size_t m = members.size() - 1 - task / kFolds;  // the slowest first
    const int fold = int(task % kFolds);
    const std::vector<char> clear = clear_of(fold, fold_of, samples, closeness(members[m].scale));
    std::vector<FitRow> others;
    for (const FitRow& row : rows) {
      if (clear[examples.sample_of[row.row]]) others.push_back(row);
    }
    std::vector<int> held, held_rows;
    for (int i = 0; i < int(rows.size()); ++i) {
      if (fold_of[examples.sample_of[rows[i].row]] == fold)
        held.push_back(i), held_rows.push_back(rows[i].row);
    }
    if (held.empty() || others.empty()) return;
    const Member member = fit_member(members[m], examples.features[m], others, options);
    const Table found = cpu::posteriors_of(member, examples.features[m].subset(held_rows));
    for (int i = 0; i < found.rows(); ++i) {
      testable[m][held[i]] = char(!member.classes[rows[held[i]].index].weights.empty());
      for (int column = 0; column < found.columns(); ++column)
        posteriors[m](held[i], column) = found(i, column);
    }
  });
}

CrossValidation CrossValidation::part(const std::vector<int>& members) const {
  CrossValidation chosen = *this;
  chosen.posteriors.clear(), chosen.testable.clear();
  for (const int m : members)
    chosen.posteriors.push_back(posteriors[m]), chosen.testable.push_back(testable[m]);
  return chosen;
}

std::vector<int> CrossValidation::tested() const {
  std::vector<int> found;
  for (int i = 0; i < int(rows.size()) && rows[i].row < sample_count; ++i) {
    if (std::ranges::all_of(testable, [i](const std::vector<char>& of_member) { return of_member[i]; }))
      found.push_back(i);
  }
  return found;
}

Assessment CrossValidation::assess(const Committee& committee) const {
  Assessment assessment(int(committee.priors.size()));
  for (const int i : tested())
    assessment.add(rows[i].index, sharpened(vote(committee, posteriors, i), committee.sharpness));
  return assessment;
}

}  // namespace nephos
