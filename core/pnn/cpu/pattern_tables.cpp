#include "core/pnn/cpu/search.h"

namespace nephos::cpu {

void Shortlist::lay_out(const Network& network) {
  const size_t dimensions = network.dimensions, count = size();
  coordinates.resize(greater(coordinates.size(), round_up<size_t>(count, kBlock) * dimensions));
  for (size_t i = 0; i < count; ++i) {
    const float* from = &network.points[patterns[i] * dimensions];
    float* to = &coordinates[i / kBlock * kBlock * dimensions + i % kBlock];
    for (size_t d = 0; d < dimensions; ++d) to[d * kBlock] = from[d];
  }
}

PatternTables::PatternTables(const Model& model, const Rejection& rejection) : network(model, rejection) {
  const size_t dimensions = network.dimensions;
  for (int c = 0; c < network.classes; ++c) {
    every_pattern.segments.push_back({c, network.class_start[c], network.class_start[c + 1]});
    for (int p = network.class_start[c]; p < network.class_start[c + 1]; ++p) {
      double squared = network.bias[c];
      for (const float value : std::span(network.points).subspan(p * dimensions, dimensions)) {
        expanded.push_back(-2 * value);
        differences.push_back(value);
        squared += double(value) * value;
      }
      expanded.push_back(float(squared));
      differences.push_back(network.bias[c]);
      every_pattern.patterns.push_back(p);
    }
  }
  every_pattern.patterns.resize(network.patterns +
                                Shortlist::kBlock);  // room for a vector load from the last
  every_pattern.lay_out(network);
}

}  // namespace nephos::cpu
