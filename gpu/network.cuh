// The network in device memory, and the kernel that searches it.
#pragma once

#include "core/pnn/network.h"
#include "gpu/runtime.cuh"

namespace nephos::gpu {

// Each class's patterns are cut into groups of 32 similar ones, a pattern to a lane. The last is filled up
// with patterns too far away to matter.
struct NetworkView {
  static constexpr float kFarAway = 1e15F;

  int dimensions, classes, groups;
  bounds::Shape shape;
  float tame;
  uint16_t nodata_code, unknown_code;
  const int* first_group;  // of each class, and one more
  const int* group_class;
  const float* points;  // [group][dimension][lane]
  const float2* boxes;  // [dimension][group]: lowest and highest
  const float* bias;
  const uint16_t* codes;
  const double *centre, *gain;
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
  Classification out;
  bounds::Demands demands;
  uint32_t* doubts;  // their number, then the pixels whose results float32 cannot prove
};

void search(const NetworkView& network, const SearchJob& job, const Stream& stream);

}  // namespace nephos::gpu
