// Samples with their features, as tuning and validation work on them.
#pragma once

#include <span>
#include <vector>

#include "core/pnn/projection.h"
#include "core/texture/feature.h"
#include "core/training/samples.h"

namespace nephos {

struct Dataset {
  static constexpr int kPadding = 16;  // columns are this much longer, so that loops need no remainder

  // `table` has a row for each sample. Samples with a no-data feature are left out; they ascend by
  // class.
  Dataset(const std::vector<Sample>& all, std::vector<Feature> names, std::span<const float> table);

  int size() const { return int(samples.size()); }
  int classes() const { return int(codes.size()); }
  const float* column(int feature) const { return &values[size_t(feature) * (size() + kPadding)]; }

  Dataset subset(const std::vector<int>& rows) const;
  // With coordinates in place of features.
  Dataset projected(const Projection& projection) const;
  // Some samples' features, a row each.
  std::vector<float> table(const std::vector<int>& rows) const;

  std::vector<Sample> samples;
  std::vector<Feature> features;
  Radius reach;                    // of their windows
  std::vector<float> values;       // a column for each feature
  std::vector<double> deviations;  // of each; 1 for a constant
  std::vector<int> codes, class_start, class_of;
};

std::vector<int> first_numbers(size_t count);
// At most `count` of `all`, evenly spaced.
std::vector<int> thinned(const std::vector<int>& all, size_t count);

// Makes whole scenes the groups, if every class occurs in more than one, and else places. Returns which.
bool group_by_scene(std::vector<Sample>& samples);
constexpr int kFolds = 5;
// A fold for each sample. No group is split, and each class is spread as evenly as that allows.
std::vector<int> assign_folds(const std::vector<Sample>& samples, uint64_t seed);

}  // namespace nephos
