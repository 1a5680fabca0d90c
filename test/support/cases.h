// Seeded cases and their checks, shared by the tests of both back ends.
#pragma once

#include <functional>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "core/backend.h"
#include "core/pnn/network.h"

namespace nephos::test {

class Random {
 public:
  explicit Random(int seed) : engine_(seed) {}
  int between(int low, int high) { return low + int(engine_() % unsigned(high - low + 1)); }
  double uniform() { return double(engine_()) / 0x1p32; }
  double normal() { return std::normal_distribution<double>()(engine_); }
  bool one_in(int n) { return between(1, n) == 1; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, int(choices.size()) - 1)];
  }

 private:
  std::mt19937 engine_;
};

struct TextureCase {
  Block block;
  Recipe recipe;
  Grid grid;
};

// Any pixel type, with flat areas, gaps, masks, steps, and windows and offsets larger than the image.
TextureCase random_texture_case(int seed, int largest_side);
// 256 levels in the largest window, flat but for a few pixels: sums are largest and moments cancel most.
TextureCase nearly_flat_case(int level);
std::vector<float> extract(Extractor& extractor, const TextureCase& texture);
bool same_bits(const std::vector<float>& a, const std::vector<float>& b);

// Queries are the `pixel` features of a block of float bands.
struct NetworkCase {
  std::string name;
  Block block;
  Model model;
};

NetworkCase random_network_case(int seed, int dimensions, int classes, int patterns, double sigma,
                                Rect rect = {3, 5, 61, 43});
// A spread of sizes and bandwidths, then near ties, duplicates, far outliers and constant features.
std::vector<NetworkCase> network_cases();

struct Classified {
  std::vector<uint16_t> labels;
  std::vector<float> confidence, probabilities;
};
Classified classify(Classifier& classifier, const NetworkCase& network, bool posteriors);
// Against reference_posteriors().
void expect_exact(const NetworkCase& network, const std::vector<Classified>& results);

// Checks a classifier's "unknown" class against double precision alone, with thresholds that some pixels all
// but meet.
void expect_exact_rejection(
    const std::function<std::unique_ptr<Classifier>(const Model&, const Rejection&)>& make);

// Evaluates the classes in three parts, and checks what their tallies prove against the reference.
void expect_exact_shares(const std::function<std::unique_ptr<NetworkClassifier>(const Model&)>& make);

// Runs `check` once for each instruction set that this processor has.
void for_each_target(const std::function<void()>& check);

inline auto fails_with(const std::string& part) {
  return testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(part));
}

}  // namespace nephos::test
