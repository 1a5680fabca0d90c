#include "gpu/network.cuh"

#include <algorithm>
#include <numeric>

namespace nephos::gpu {
namespace {

// Appends groups of at most 32 similar patterns: the leaves of a k-d tree.
void cut_into_groups(const Network& network, std::span<uint32_t> patterns,
                     std::vector<std::span<uint32_t>>& groups) {
  if (patterns.size() <= kWarp) return groups.push_back(patterns);
  const auto along = [&](int d) {
    return [&network, d](uint32_t pattern) {
      return double(network.points[size_t(pattern) * network.dimensions + d]);
    };
  };
  std::vector<double> scatters;
  for (int d = 0; d < network.dimensions; ++d) {
    double sum = 0, squares = 0;
    for (const uint32_t pattern : patterns)
      sum += along(d)(pattern), squares += along(d)(pattern) * along(d)(pattern);
    scatters.push_back(squares - sum * sum / double(patterns.size()));
  }
  const size_t half = divide_up<size_t>(patterns.size(), kWarp) / 2 * kWarp;
  std::ranges::nth_element(patterns, patterns.begin() + half, {},
                           along(int(std::ranges::max_element(scatters) - scatters.begin())));
  cut_into_groups(network, patterns.first(half), groups);
  cut_into_groups(network, patterns.subspan(half), groups);
}

}  // namespace

DeviceNetwork::DeviceNetwork(const Network& network, const Stream& stream) {
  const size_t dimensions = network.dimensions;
  std::vector<uint32_t> order(network.patterns);
  std::iota(order.begin(), order.end(), 0);

  std::vector<std::span<uint32_t>> groups;
  std::vector<int> first_group{0}, group_class;
  for (int c = 0; c < network.classes; ++c) {
    const std::span members(order.begin() + network.class_start[c],
                            order.begin() + network.class_start[c + 1]);
    cut_into_groups(network, members, groups);
    first_group.push_back(int(groups.size()));
    group_class.resize(groups.size(), c);
  }

  const size_t padded = *std::ranges::lower_bound(kPaddedDimensions, network.dimensions);
  std::vector<float> points(groups.size() * padded * kWarp, NetworkView::kFarAway);
  std::vector<float2> boxes(padded * groups.size());
  for (size_t g = 0; g < groups.size(); ++g) {
    for (size_t d = 0; d < padded; ++d) {
      float low = INFINITY, high = -INFINITY;
      for (size_t lane = 0; lane < groups[g].size(); ++lane) {
        const float value = d < dimensions ? network.points[groups[g][lane] * dimensions + d] : 0;
        points[((g * padded + d) / 4 * kWarp + lane) * 4 + d % 4] = value;
        low = lesser(low, value), high = greater(high, value);
      }
      // Widened by more than any rounding of the centre, or of a distance from it.
      boxes[(d / 2 * groups.size() + g) * 2 + d % 2] = {
          (low + high) / 2, (high - low) / 2 + 0x1p-21F * (std::abs(low) + std::abs(high))};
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
           reinterpret_cast<const float4*>(boxes_.upload(boxes, stream)),
           bias_.upload(network.bias, stream),
           codes_.upload(network.codes, stream),
           centre_.upload(network.centre, stream),
           gain_.upload(network.gain, stream)};
  stream.wait();
}

}  // namespace nephos::gpu
