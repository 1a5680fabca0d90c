// Features at scattered pixels, where no window follows from the one before.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "core/texture/cpu/level_plane.h"
#include "core/texture/plan.h"

namespace nephos {

// Counts by bin, and a list of the bins in use, so that few entries cost little however many bins there are.
class SparseCounts {
 public:
  explicit SparseCounts(size_t bins = 0) : counts_(bins), used_(bins + 1) {}

  void add(uint32_t bin, uint32_t count) {
    used_[used_count_] = bin;
    used_count_ += counts_[bin] == 0;
    counts_[bin] += count;
  }
  void add_each(const uint32_t* bins, int count);
  // Calls visit(bin, count) for each bin in use, and empties them.
  template <class Visit>
  void drain(Visit visit) {
    for (size_t i = 0; i < used_count_; ++i) {
      visit(used_[i], counts_[used_[i]]);
      counts_[used_[i]] = 0;
    }
    used_count_ = 0;
  }

 private:
  std::vector<uint32_t> counts_, used_;
  size_t used_count_ = 0;
};

// They equal those of the back ends bit for bit.
class PointTexture {
 public:
  // One thread's buffers.
  struct Scratch {
    explicit Scratch(int levels);
    SparseCounts pairs;  // by (a, b)
    std::array<SparseCounts, 5> histograms;
  };

  explicit PointTexture(const Recipe& recipe) : plan_(recipe) {}

  // Prepares for pixels in `rect`. `block` must outlive the calls of extract().
  void load(const Block& block, const Rect& rect);
  // Writes the recipe's features in order. Threads may call this together.
  void extract(int x, int y, float* features, Scratch& scratch) const;

 private:
  using Sums = std::array<double, kSumCount>;

  void count_pairs(const FeatureGroup& group, size_t direction, int x, int y, SparseCounts& pairs) const;
  Sums drain_sums(const FeatureGroup& group, Scratch& scratch) const;

  Plan plan_;
  const Block* block_ = nullptr;
  std::map<int, cpu::LevelPlane> planes_;  // by band
};

}  // namespace nephos
