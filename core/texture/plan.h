// A recipe regrouped so that every sum is computed once, and only if a feature needs it.
#pragma once

#include <cstdint>
#include <vector>

#include "core/texture/histograms.h"
#include "core/texture/recipe.h"
#include "core/texture/run_lengths.h"

namespace nephos {

// The sums that a formula reads.
SumSet needs_of(Formula formula);

// The pairs of a window at one offset. Their first pixels fill `anchors`, relative to the window's centre.
struct PairWindow {
  Offset offset;
  Rect anchors;
  Offset along = {};  // of runs, downwards; the pairs are then the pixels themselves
};

// The features that share a band, a radius and directions.
struct FeatureGroup {
  struct Output {
    Formula formula;
    int plane;
  };

  int band = 1;
  std::vector<PairWindow> directions;  // those that fit in the window: possibly none
  SumSet needs;
  std::vector<HistogramSums> histograms;
  std::vector<Output> outputs;
  bool of_runs = false;
};

struct Plan {
  struct Pixel {
    int band, plane;
  };

  explicit Plan(Recipe from);

  Recipe recipe;
  std::vector<FeatureGroup> groups;
  std::vector<Pixel> pixels;
  std::vector<int64_t> count_bits;  // count_bits_table(), as long as the groups need
  RunTable runs;
};

}  // namespace nephos
