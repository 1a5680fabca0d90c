#include "gpu/network.cuh"

#include <algorithm>
#include <numeric>

#include "core/pnn/ordering.h"

namespace nephos::gpu {

DeviceNetwork::DeviceNetwork(const Network& network, const Stream& stream) {
  const size_t dimensions = network.dimensions, count = network.patterns;
  std::vector<float> planes(network.points.size());
  for (size_t at = 0; at < planes.size(); ++at)
    planes[at % dimensions * count + at / dimensions] = network.points[at];
  std::vector<uint32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  const std::vector<double> equal_gain(dimensions, 1);
  Ordering ordering(Planes::packed(planes.data(), int(count), 1), equal_gain, kWarp);

  std::vector<std::span<uint32_t>> groups;
  std::vector<int> first_group{0}, group_class;
  for (int c = 0; c < network.classes; ++c) {
    const std::span members(order.begin() + network.class_start[c],
                            order.begin() + network.class_start[c + 1]);
    for (const auto group : ordering.cut(members, kWarp)) groups.push_back(group);
    first_group.push_back(int(groups.size()));
    group_class.resize(groups.size(), c);
  }

  const size_t padded = *std::ranges::lower_bound(kPaddedDimensions, network.dimensions);
  std::vector<float> points(groups.size() * padded * kWarp, NetworkView::kFarAway);
  std::vector<float2> boxes(padded * groups.size(), {INFINITY, -INFINITY});
  for (size_t g = 0; g < groups.size(); ++g) {
    for (size_t d = 0; d < padded; ++d) {
      float2& box = boxes[d * groups.size() + g];
      for (size_t lane = 0; lane < groups[g].size(); ++lane) {
        const float value = d < dimensions ? planes[d * count + groups[g][lane]] : 0;
        points[((g * padded + d) / 4 * kWarp + lane) * 4 + d % 4] = value;
        box = {lesser(box.x, value), greater(box.y, value)};
      }
    }
  }

  view_ = {network.dimensions,
           int(padded),
           network.classes,
           int(groups.size()),
           bounds::log2_above(float(network.shape.largest_class)),
           network.shape,
           network.max_coordinate,
           network.nodata_code,
           network.rejection.code,
           first_group_.upload(first_group, stream),
           group_class_.upload(group_class, stream),
           reinterpret_cast<const float4*>(points_.upload(points, stream)),
           boxes_.upload(boxes, stream),
           bias_.upload(network.bias, stream),
           codes_.upload(network.codes, stream),
           centre_.upload(network.centre, stream),
           gain_.upload(network.gain, stream)};
  stream.wait();
}

}  // namespace nephos::gpu
