// What a back end provides. One object serves one calling thread and keeps its buffers between calls.
#pragma once

#include <cstdint>

#include "core/block.h"
#include "core/geometry.h"

namespace nephos {

class Extractor {
 public:
  virtual ~Extractor() = default;
  // Writes one plane of grid.size() floats for each feature, NaN for no-data. `block` holds the grid's
  // extent padded by the recipe's reach, as far as the image goes.
  virtual void extract(const Block& block, const Grid& grid, float* features) = 0;
};

// Row-major planes. Confidence and probabilities (a plane a class) are optional, and NaN for no-data.
struct Classification {
  uint16_t* labels = nullptr;  // class codes
  float* confidence = nullptr;
  float* probabilities = nullptr;
};

// Which pixels get the code of the "unknown" class in place of their winner's.
struct Rejection {
  double min_confidence = 0;
  bool novel = false;  // those unlike the training samples
  uint16_t code = 0;

  bool active() const { return min_confidence > 0 || novel; }
};

class Classifier {
 public:
  virtual ~Classifier() = default;
  virtual void classify(const Block& block, const Rect& rect, const Classification& out) = 0;
};

}  // namespace nephos
