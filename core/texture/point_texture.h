// Features at scattered pixels, where no window follows from the one before.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "core/texture/cpu/level_plane.h"
#include "core/texture/pair_counts.h"
#include "core/texture/plan.h"

namespace nephos {

// They equal those of the back ends bit for bit.
class PointTexture {
 public:
  using Scratch = PairCounts;

  explicit PointTexture(const Recipe& recipe) : plan_(recipe) {}

  // Prepares for pixels in `rect`. `block` must outlive the calls of extract().
  void load(const Block& block, const Rect& rect);
  // Writes the recipe's features in order. Threads may call this together.
  void extract(int x, int y, float* features, Scratch& scratch) const;

 private:
  Sums sums_at(const FeatureGroup& group, const PairWindow& window, int x, int y, PairCounts& pairs) const;
  void add_runs(const cpu::LevelPlane& plane, const Rect& window, Offset along, Sums& sums) const;

  Plan plan_;
  const Block* block_ = nullptr;
  std::map<int, cpu::LevelPlane> planes_;  // by band
};

}  // namespace nephos
