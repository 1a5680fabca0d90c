// The committee on the CPU: for whole blocks, and step by step for the samples of training.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/backend.h"
#include "core/committee/cells.h"
#include "core/model/model.h"

namespace nephos {

// A column of values for each quantity, and a row for each sample.
class Table {
 public:
  explicit Table(int rows = 0, int columns = 0)
      : shape_{nullptr, {0, 0, rows, 1}, columns}, values_(shape_.size()) {}

  int rows() const { return shape_.rect.cols; }
  int columns() const { return shape_.planes; }
  float& operator()(int row, int column) { return values_[column * shape_.pitch() + row]; }
  float operator()(int row, int column) const { return values_[column * shape_.pitch() + row]; }
  Table subset(std::span<const int> rows) const;
  // Stages take their inputs as they take their outputs.
  Cells cells() const { return {const_cast<float*>(values_.data()), shape_.rect, shape_.planes}; }

 private:
  Cells shape_;
  std::vector<float> values_;
};

// For each scale and each of its windows, the sums that Moments lists.
using SampledSums = std::vector<std::vector<Table>>;
SampledSums make_sampled_sums(const Spectrum& spectrum, const std::vector<Scale>& scales, int rows);

namespace cpu {

// `memory` is what they may take for their own work.
std::unique_ptr<Classifier> make_committee(const Model& model, const Rejection& rejection, size_t memory);
std::unique_ptr<Extractor> make_committee_extractor(const Model& model, size_t memory);

class WindowSampler {
 public:
  struct Point {
    int x, y, row;
  };
  virtual ~WindowSampler() = default;
  // Fills the rows of points that lie in `rect`. Half of them take their own cell, which is what a network
  // will be shown. The others interpolate between cells, so that a small area gives more than a few examples.
  virtual void sample(const Block& block, const Rect& rect, std::span<const Point> points,
                      SampledSums& out) = 0;
};
std::unique_ptr<WindowSampler> make_window_sampler(const Spectrum& spectrum, const std::vector<Scale>& scales,
                                                   size_t memory);

Table features_of(const Spectrum& spectrum, const Scale& scale, const std::vector<Table>& windows);
// A column for each class, with the floor added, then the novelty, and then the winner's lead as in
// Member::Class.
Table posteriors_of(const Member& member, const Table& features);

}  // namespace cpu
}  // namespace nephos
