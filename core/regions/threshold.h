// The pixels of a band that lie beyond a value, or between two, as the one class of a map.
#pragma once

#include <string>

#include "core/block.h"
#include "core/regions/region_tracker.h"

namespace nephos {

// Both ends are left out. Unless the band holds doubles, values are compared as floats, so that a stored 0.1,
// or 22000 times a scale of 0.01, equals the number that the user typed.
struct Threshold {
  static constexpr int kCode = 1;

  double above = -HUGE_VAL, below = HUGE_VAL;

  std::string name() const;
  // Both are of the block's first band.
  RunRows runs(const Block& block) const;
  void add_values(const Block& block, const Run& run, Totals& totals) const;
  // The lowest value if there is an upper end, and otherwise the highest.
  double extreme(const Totals& totals) const { return sign() * totals.peak; }

 private:
  double sign() const { return below < HUGE_VAL ? -1 : 1; }
};

}  // namespace nephos
