// Texture on the GPU: for each direction of each group, a kernel a histogram, then one for box sums and
// formulas.
#pragma once

#include <map>

#include "core/block.h"
#include "core/texture/plan.h"
#include "gpu/runtime.cuh"

namespace nephos::gpu {

constexpr size_t kSharedBytes = 48 << 10;

// A band's grey levels, padded with invalid pixels as far as the windows reach.
struct LevelView {
  const Level* data;
  Rect rect;
  int levels;

  __device__ Level operator()(int x, int y) const { return data[rect.index(x, y)]; }
};

// One direction of one group, on a grid.
struct Pass {
  LevelView levels;
  PairWindow window;
  Grid grid;
  double* histogram_sums[kSumCount - kTermCount];  // a plane for each that is needed

  // Sample rows for one thread to slide through: enough to pay for its first window.
  __host__ __device__ int segment_rows() const {
    return divide_up(greater(48, 2 * window.anchors.rows), grid.step);
  }
  __host__ __device__ int segments() const { return divide_up(grid.rows, segment_rows()); }
};

struct HistogramBuffers {
  Buffer<int64_t> count_bits, count_steps;  // Plan::count_bits, and from each entry to the next
  Buffer<RunStep> run_steps;                // Plan::runs
  Buffer<uint16_t> bins;
  Buffer<uint32_t> counts;
};

// `memory` bounds the histograms that do not fit in shared memory.
void slide_histogram(const Pass& pass, HistogramSums sums, HistogramBuffers& buffers, size_t memory,
                     const Stream& stream);

// The same for the sums over runs.
void sum_runs(const Pass& pass, int table_pitch, HistogramBuffers& buffers, size_t memory,
              const Stream& stream);

struct FormulaJob {
  SumSet needs;
  const FeatureGroup::Output* outputs;
  int output_count;
  bool first, last;  // of the group's directions
  double* totals;    // between directions: a plane for each output, and one that counts them
  float* features;
};

void box_features(const Pass& pass, const FormulaJob& job, const Stream& stream);

class Texture {
 public:
  Texture(const Plan& plan, const Stream& stream);

  // Device memory for each pixel of a grid's extent, and for each of its samples.
  static size_t bytes_per_pixel(const Plan& plan);
  static size_t bytes_per_sample(const Plan& plan);

  // Uploads the rows of `block` that the grid needs, and makes room for the rest of the work.
  void load(const Block& block, const Grid& grid);
  // The loaded grid's features, in device memory.
  const float* extract(size_t histogram_memory);

 private:
  struct DeviceBand {
    Buffer<std::byte> stored;
    Buffer<uint8_t> mask;
    Buffer<double> cuts;
    Buffer<Level> levels;
  };

  void prepare(int band);
  void run(const FeatureGroup& group, const FeatureGroup::Output* outputs, size_t histogram_memory);

  const Plan& plan_;
  const Stream& stream_;
  const Block* block_ = nullptr;
  Grid grid_;
  Rect padded_, uploaded_;
  std::map<int, DeviceBand> bands_;
  Buffer<FeatureGroup::Output> outputs_;  // of all the groups, in order
  HistogramBuffers histograms_;
  Buffer<double> sums_;
  Buffer<float> features_;
};

}  // namespace nephos::gpu
