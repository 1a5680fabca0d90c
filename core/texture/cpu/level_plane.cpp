#include "core/texture/cpu/level_plane.h"

#include <algorithm>
#include <array>

namespace nephos::cpu {
namespace {

// Below this, waking the other threads costs more than they save.
constexpr size_t kParallelPixels = 1 << 14;

template <class T>
auto stored_to_level(Calibration calibration, Quantiser quantise) {
  const auto level_of = [=](T stored) { return quantise(calibration.physical(stored)); };
  if constexpr (sizeof(T) == 1) {
    std::array<Level, 256> table{};
    for (int stored = 0; stored < 256; ++stored) table[stored] = level_of(stored);
    return [table](T stored) { return table[stored]; };
  } else {
    return level_of;
  }
}

}  // namespace

void LevelPlane::fill(const Block& block, int band, const Quantiser& quantise, const Rect& rect) {
  rect_ = rect;
  rows_.resize(rect.area() + kSlack + size_t{2} * kMargin);
  const Rect inside = rect.cropped(block.rect);
  block.visit(band, [&]<class T>(const BandView<T>& view) {
    const auto level_of = stored_to_level<T>(view.calibration, quantise);
#pragma omp parallel for if (rect.area() > kParallelPixels)
    for (int y = rect.y; y < rect.bottom(); ++y) {
      std::fill_n(&rows_[kMargin + rect.index(rect.x, y)], rect.cols, kInvalidLevel);
      if (!inside.contains(inside.x, y)) continue;
      Level* row = &rows_[kMargin + rect.index(inside.x, y)];
      const ptrdiff_t first = view.rect.index(inside.x, y);
      std::transform(view.stored + first, view.stored + first + inside.cols, row, level_of);
      if (!view.mask) continue;
      for (int x = 0; x < inside.cols; ++x) row[x] = view.mask[first + x] ? row[x] : kInvalidLevel;
    }
  });
}

void LevelPlane::transpose() {
  constexpr int kSide = 32;  // a cache line of levels
  columns_.resize(rows_.size());
  const ptrdiff_t cols = rect_.cols, rows = rect_.rows;
#pragma omp parallel for if (rect_.area() > kParallelPixels)
  for (ptrdiff_t left = 0; left < cols; left += kSide) {
    for (ptrdiff_t top = 0; top < rows; top += kSide) {
      for (ptrdiff_t x = left; x < lesser(left + kSide, cols); ++x) {
        for (ptrdiff_t y = top; y < lesser(top + kSide, rows); ++y)
          columns_[x * rows + y] = rows_[kMargin + y * cols + x];
      }
    }
  }
}

}  // namespace nephos::cpu
