// Orders pixels along a k-d tree of their features, so that consecutive ones are alike.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/geometry.h"

namespace nephos {

class Ordering {
 public:
  // `gain` weighs the planes of `features`. Splits fall on multiples of `unit`.
  Ordering(Planes features, std::span<const double> gain, size_t unit)
      : features_(features), gain_(gain), unit_(unit) {}

  // Reorders `pixels`, which are offsets into a plane, and cuts them into runs of at most `size`.
  std::vector<std::span<uint32_t>> cut(std::span<uint32_t> pixels, size_t size);
  // The same, down to runs of `unit`.
  void sort(std::span<uint32_t> pixels);

 private:
  // Orders roughly by the feature that varies most, and returns where to split: near its mean.
  size_t split(std::span<uint32_t> pixels);

  Planes features_;
  std::span<const double> gain_;
  size_t unit_;
  std::vector<int32_t> buckets_;
  std::vector<uint32_t> unsorted_;
};

}  // namespace nephos
