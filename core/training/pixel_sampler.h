// A random sample of valid pixels with all their bands. It keeps those whose positions hash lowest, so it
// does not depend on how the images were cut into blocks.
#pragma once

#include <cstdint>
#include <vector>

#include "core/block.h"
#include "core/training/samples.h"

namespace nephos {

// Which bands are read, and how many of them a valid pixel may lack.
struct BandsRead {
  std::vector<int> numbers;
  int may_lack = 0;
};

class PixelSampler {
 public:
  struct Pixel {
    uint64_t rank;
    ImagePixel at;
    std::vector<double> values;  // NaN in a band that it lacks
  };

  explicit PixelSampler(size_t capacity) : capacity_(capacity) {}

  // Considers the pixels of `run`, which lie in the block.
  void add(const Block& block, const BandsRead& bands, int image, const Run& run);
  void merge(const PixelSampler& other);
  // In random order.
  std::vector<Pixel> pixels() const;

 private:
  void keep(Pixel pixel);

  size_t capacity_;
  std::vector<Pixel> pixels_;
  uint64_t limit_ = UINT64_MAX;
};

}  // namespace nephos
