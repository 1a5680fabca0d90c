// Texture on the CPU: a block is cut into levels once, then into tiles that threads take in turn.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "core/texture/cpu/box_sums.h"
#include "core/texture/cpu/column_histograms.h"
#include "core/texture/cpu/level_plane.h"
#include "core/texture/cpu/run_sums.h"
#include "core/texture/cpu/sliding_histogram.h"
#include "core/texture/plan.h"

namespace nephos::cpu {

// One thread's buffers.
struct TextureScratch {
  std::array<BoxSums, 4> boxes;  // one for each direction
  std::array<RunSums, 4> runs;
  HistogramMemory histograms;
  std::vector<ColumnHistograms> columns;  // for each direction and histogram
  std::vector<double> terms, histogram_sums, totals, zeros;
};

class Texture {
 public:
  explicit Texture(const Recipe& recipe) : plan_(recipe) {}

  // `block` must outlive the calls of extract().
  void load(const Block& block, const Grid& grid);
  // Rectangles of the loaded grid's samples, at most `max_samples` each where the windows allow.
  std::vector<Rect> tiles(int threads, size_t max_samples) const;
  // Threads may call this together.
  void extract(const Rect& tile, Planes out, TextureScratch& scratch) const;

 private:
  void run(const FeatureGroup& group, const Grid& grid, Planes out, TextureScratch& scratch) const;

  // A bin costs column histograms about as much as a row costs a sliding one.
  bool by_columns(const HistogramSums& sums, const PairWindow& window) const {
    return bin_count(sums.histogram, plan_.recipe.levels) <= window.anchors.rows;
  }

  Plan plan_;
  const Block* block_ = nullptr;
  Grid grid_;
  std::map<int, LevelPlane> planes_;  // by band
};

}  // namespace nephos::cpu
