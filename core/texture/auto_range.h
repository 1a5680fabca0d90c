// The default range of a band: its valid values from the 0.1st to the 99.9th percentile.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/block.h"
#include "core/texture/recipe.h"

namespace nephos {

// Keeps the valid pixels whose position hashes below a limit, and halves the limit when they grow too many.
// The sample therefore depends only on the pixels, not on how they were cut into blocks.
class RangeSampler {
 public:
  // `image` tells apart equal positions in different images.
  void add(const Block& block, int band, int image = 0);
  void merge(const RangeSampler& other);
  // Nothing if no pixel was valid.
  std::optional<Range> range() const;
  // In no order.
  std::vector<double> values() const;

  template <class Visit>
  void members(Visit visit) {
    visit(samples_, limit_);
  }

 private:
  struct Sample {
    uint64_t rank;
    double value;
  };
  static constexpr size_t kCapacity = 1 << 17;

  void keep(Sample sample);
  void lower_limit(uint64_t limit);

  std::vector<Sample> samples_;
  uint64_t limit_ = UINT64_MAX;
};

}  // namespace nephos
