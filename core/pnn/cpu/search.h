// The PNN on the CPU: exact labels from the few patterns that matter to each group of similar pixels.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/backend.h"
#include "core/pnn/network.h"

namespace nephos::cpu {

// A leaf is this many pixels, which are evaluated together whatever the vector width.
constexpr int kWidth = 32;
struct alignas(64) Lanes {
  float at[kWidth];
};

// Some of the patterns, laid out for measuring their distances to a box.
struct Shortlist {
  static constexpr int kBlock = 32;  // patterns whose coordinates lie together

  struct Segment {
    int class_index, first, end;
  };

  std::vector<Segment> segments;  // none is empty
  std::vector<uint32_t> patterns;
  std::vector<float> coordinates;    // [block][dimension][pattern of the block]
  float dropped = bounds::kNothing;  // a bound on the score of the patterns left out

  int size() const { return segments.back().end; }
  // Sets the coordinates from the patterns.
  void lay_out(const Network& network);
};

struct PatternTables {
  PatternTables(const Model& model, const Rejection& rejection);

  Network network;
  // dimensions + 1 floats a pattern: (−2p, |p|² + bias) and (p, bias).
  std::vector<float> expanded, differences;
  Shortlist every_pattern;
};

// A rectangle's features, and where its results go.
struct SearchJob {
  Planes features;  // packed
  Rect rect;
  NetworkOutput out;
  Rect out_rect;
  bool prune = true;  // false evaluates every pattern, for comparison
};

// One thread's buffers.
struct SearchScratch {
  std::vector<uint32_t> pixels, chosen;
  std::vector<Lanes> queries, distances, densities;
  std::vector<float> boxes, gaps;
  std::array<Shortlist, 2> shortlists;
  int unpruned_batches = 0;
};

void search(const PatternTables& tables, const SearchJob& job, SearchScratch& scratch);

}  // namespace nephos::cpu
