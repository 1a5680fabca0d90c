// A model laid out for evaluation, and its evaluation in double precision, which has the last word.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/backend.h"
#include "core/model/model.h"
#include "core/pnn/bounds.h"

namespace nephos {

// Up to this many, a k-d tree finds pixels that are much more alike than neighbours are.
constexpr int kFewDimensions = 12;

// With what lets a network that has only some of the classes be joined with the others.
struct NetworkOutput : Classification {
  bounds::Tally* tallies = nullptr;  // optional; undefined for no-data
};

class NetworkClassifier : public Classifier {
 public:
  virtual void evaluate(const Block& block, const Rect& rect, const NetworkOutput& out) = 0;
  void classify(const Block& block, const Rect& rect, const Classification& out) final {
    evaluate(block, rect, {out});
  }
};

// Its features are the model's coordinates: back ends apply the projection first.
//
// The fast paths work in kernel units, in which a pattern p adds 2^−(|q − p|² + bias) to its class's density
// at q. The bias, which is never negative, carries the class's prior and size.
class Network {
 public:
  explicit Network(const Model& model, const Rejection& rejection = {});

  int dimensions, classes, patterns;
  std::vector<int> class_start;  // patterns are sorted by class; one more entry than classes
  std::vector<uint16_t> codes;
  uint16_t nodata_code;
  Rejection rejection;
  std::vector<double> centre, gain;  // see kernel_units()
  std::vector<float> points;         // [pattern][dimension], in kernel units
  std::vector<float> bias;           // for each class
  bounds::Shape shape;
  // Only queries whose coordinates are smaller take the float32 paths, which therefore never overflow.
  float max_coordinate = 1e6F;

  bool needs_posteriors(const NetworkOutput& out) const {
    return out.confidence || out.probabilities || out.tallies || rejection.active();
  }
  bounds::Demands demands(bool posteriors) const {
    return {posteriors, float(rejection.min_confidence), float(score_of(familiar_density_))};
  }

  struct Outcome {
    int winner;          // a class's index
    double log_density;  // as in Pnn::familiar_density
  };
  // Writes each class's posterior.
  Outcome posteriors(std::span<const float> features, std::span<double> out) const;
  // Classifies one pixel by posteriors(), or marks it as no-data. `plane` is the size of a plane of `out`.
  void classify_exactly(std::span<const float> features, const NetworkOutput& out, size_t pixel,
                        size_t plane) const;

 private:
  double score_of(double log_density) const { return log_density * M_LOG2E - log2_heaviest_; }

  std::vector<double> scale_, weight_;
  std::vector<double> scores_;  // z-scores, [dimension][pattern]
  double sigma_, familiar_density_;
  double log2_heaviest_;  // of the weights: what kernel units leave out
};

// Rounded once, so within 2^−24 relative.
NEPHOS_INLINE float kernel_units(float feature, double centre, double gain) {
  return float((feature - centre) * gain);
}

}  // namespace nephos
