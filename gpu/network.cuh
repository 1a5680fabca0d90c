// The network in device memory, and the kernel that searches it.
#pragma once

#include <array>

#include "core/pnn/network.h"
#include "gpu/runtime.cuh"

namespace nephos::gpu {

// The kernels are compiled for these numbers of dimensions, and others are padded with zeros.
constexpr std::array kPaddedDimensions{4, 8, 12, 16, 24, 32, 64, kMaxModelFeatures};

// Each class's patterns are cut into groups of 32 similar ones, a pattern to a lane. The last is filled up
// with patterns too far away to matter.
struct NetworkView {
  static constexpr float kFarAway = 1e15F;

  int dimensions, padded, classes, groups;
  float log2_largest_class;
  bounds::Shape shape;
  float max_coordinate;
  uint16_t nodata_code, unknown_code;
  const int* first_group;  // of each class, and one more
  const int* group_class;
  const float4* points;  // [group][dimension / 4][lane]
  const float4* boxes;   // [dimension / 2][group]: the centre and the half width
  const float* bias;
  const uint16_t* codes;
  const double *centre, *gain;

  // Whether pixels are ordered by their features. Otherwise a leaf is a square of them, which also costs a
  // small network less.
  __host__ __device__ bool orders_pixels() const {
    return dimensions <= kFewDimensions && shape.log2_patterns > 8;
  }
};

class DeviceNetwork {
 public:
  DeviceNetwork(const Network& network, const Stream& stream);
  const NetworkView& view() const { return view_; }

 private:
  Buffer<int> first_group_, group_class_;
  Buffer<float> points_, bias_;
  Buffer<float2> boxes_;
  Buffer<uint16_t> codes_;
  Buffer<double> centre_, gain_;
  NetworkView view_;
};

// All in device memory.
struct SearchJob {
  const float* features;
  int cols, rows;
  NetworkOutput out;
  bounds::Demands demands;
  // Lists of pixels, after their number: those that the search leaves to recheck(), and those left to the
  // host.
  uint32_t *doubts, *unsettled;
  uint16_t* order;  // for each Tile, its places leaf by leaf
  uint32_t* turns;  // after kTurnCounters, the pairs of leaves in the order in which they are searched

  __host__ __device__ size_t plane() const { return size_t(cols) * rows; }
};

constexpr int kTurnCounters = 2;
constexpr int kLeafPixels = 2 * kWarp;  // that one warp searches

// A square of a job's pixels. Its places count row by row, and may lie beyond the job's edges.
struct Tile {
  static constexpr int kSide = 64, kPixels = kSide * kSide, kPairs = kPixels / kLeafPixels / 2;

  struct Pixel {
    uint32_t index;
    bool present;
  };

  static int count(int cols, int rows) { return divide_up(cols, kSide) * divide_up(rows, kSide); }

  __device__ Tile(const SearchJob& job, int number)
      : cols(job.cols),
        rows(job.rows),
        left(number % divide_up(cols, kSide) * kSide),
        top(number / divide_up(cols, kSide) * kSide) {}
  __device__ Pixel pixel(int place) const {
    const int x = left + place % kSide, y = top + place / kSide;
    return {uint32_t(y) * cols + x, x < cols && y < rows};
  }

  int cols, rows, left, top;
};

void order_pixels(const NetworkView& network, const SearchJob& job, const Stream& stream);

void search(const NetworkView& network, const SearchJob& job, const Stream& stream);

void recheck(const NetworkView& network, const SearchJob& job, const Stream& stream);

}  // namespace nephos::gpu
