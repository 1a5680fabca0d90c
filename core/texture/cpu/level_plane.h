// A band cut into grey levels, padded with invalid pixels so that no window needs a border case.
#pragma once

#include <vector>

#include "core/block.h"
#include "core/texture/recipe.h"

namespace nephos::cpu {

class LevelPlane {
 public:
  // Vector loads may run this far past any pixel.
  static constexpr int kSlack = 64;
  // A run may be followed this far beyond either end of a row.
  static constexpr int kMargin = 2 * kMaxRadius + 2;

  void fill(const Block& block, int band, const Quantiser& quantise, const Rect& rect);
  // Makes down_from() available.
  void transpose();

  const Level* right_from(int x, int y) const { return rows_.data() + kMargin + rect_.index(x, y); }
  ptrdiff_t row_pitch() const { return rect_.cols; }
  const Level* down_from(int x, int y) const {
    return columns_.data() + ptrdiff_t(x - rect_.x) * column_pitch() + (y - rect_.y);
  }
  ptrdiff_t column_pitch() const { return rect_.rows; }

 private:
  Rect rect_;
  std::vector<Level> rows_, columns_;
};

}  // namespace nephos::cpu
