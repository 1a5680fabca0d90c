// The PNN on the CPU: exact labels from the few patterns that matter to each set of similar pixels.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <vector>

#include "core/backend.h"
#include "core/pnn/cpu/table.h"
#include "core/pnn/network.h"

namespace nephos::cpu {

// A leaf is this many pixels, which are evaluated together whatever the vector width.
constexpr int kWidth = 64;
struct alignas(64) Lanes {
  float at[kWidth];
};

// Bounds on the scores of the patterns that were not looked at.
struct LeftOut {
  float trimmed = bounds::kNothing;  // of any one class that was looked at; for posteriors, of all classes
  float absent = bounds::kNothing;   // of any other class; unused for posteriors
};

// Some of the patterns, class by class.
struct Shortlist {
  static constexpr float kFar = 1e29F;  // the bias of the rows that only fill a block: beyond every cut

  // Its rows are whole blocks, and hold a pattern at least.
  struct Segment {
    int class_index;
    size_t first, end;
  };

  Table table;  // the coordinates, the bias and the bits of the pattern's index; whole leaves' worth of rows
  std::vector<Segment> segments;
  LeftOut left_out;
  const Shortlist* wider = nullptr;  // that it was narrowed from

  int dimensions() const { return table.columns() - 2; }
  size_t rows() const { return segments.empty() ? 0 : segments.back().end; }
  // `end` is one past the class's last row in the table.
  void end_segment(int class_index, size_t end);
  void finish();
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
  Planes features;
  Rect rect;
  NetworkOutput out;
  Rect out_rect;
  bool prune = true;  // false evaluates every pattern, for comparison
};

// One thread's buffers.
struct SearchScratch {
  struct Depth {
    std::array<Table, 2> halves;
    Shortlist shortlist;
  };

  Table pixels;  // the coordinates, and the pixel's number in its part, or −1 in a row that fills a leaf
  std::deque<Depth> depths;
  std::vector<int32_t> buckets, chosen;
  std::vector<float> gaps, distances;
  std::vector<Lanes> densities;
};

void search(const PatternTables& tables, const SearchJob& job, SearchScratch& scratch);

}  // namespace nephos::cpu
