// Each member's posteriors for samples that it was trained without.
#pragma once

#include <vector>

#include "core/training/assessment.h"
#include "core/training/committee/examples.h"

namespace nephos {

struct CrossValidation {
  // In each fold, the members are trained without its groups, and without the samples of the same class that
  // lie close to those.
  CrossValidation(const std::vector<Sample>& samples, const Examples& examples,
                  const std::vector<Member>& members, const FitOptions& options, uint64_t seed);

  // Of the members with those numbers.
  CrossValidation part(const std::vector<int>& members) const;
  // The rows of `posteriors` that are of samples, not of border examples, and that every member could test.
  std::vector<int> tested() const;
  // Of a committee with these members.
  Assessment assess(const Committee& committee) const;

  std::vector<FitRow> rows;                 // those of the examples that were held out
  int sample_count = 0;                     // rows of the examples from here on are border examples
  std::vector<Table> posteriors;            // for each member, with a row for each of `rows`
  std::vector<std::vector<char>> testable;  // likewise: whether any of its class was left to train on
};

// How far from a sample a member's features are mostly the same.
int closeness(const Scale& scale);

}  // namespace nephos
