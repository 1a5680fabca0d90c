// Pixel coordinates: x points right and y down.
#pragma once

#include <cstddef>
#include <vector>

#include "core/portable.h"

namespace nephos {

struct Radius {
  int x = 0, y = 0;
  bool operator==(const Radius&) const = default;
};

struct Rect {
  int x = 0, y = 0, cols = 0, rows = 0;

  NEPHOS_INLINE int right() const { return x + cols; }
  NEPHOS_INLINE int bottom() const { return y + rows; }
  NEPHOS_INLINE size_t area() const { return size_t(cols) * rows; }
  NEPHOS_INLINE bool contains(int px, int py) const {
    return px >= x && px < right() && py >= y && py < bottom();
  }
  // Where a pixel is in a row-major buffer of this rectangle.
  NEPHOS_INLINE ptrdiff_t index(int px, int py) const { return ptrdiff_t(py - y) * cols + (px - x); }

  Rect padded(Radius by) const { return {x - by.x, y - by.y, cols + 2 * by.x, rows + 2 * by.y}; }
  Rect cropped(const Rect& to) const {
    const int left = greater(x, to.x), top = greater(y, to.y);
    return {left, top, greater(0, lesser(right(), to.right()) - left),
            greater(0, lesser(bottom(), to.bottom()) - top)};
  }
  // Row by row; those at the right and bottom are cropped.
  std::vector<Rect> tiles(int tile_cols, int tile_rows) const {
    std::vector<Rect> all;
    for (int top = y; top < bottom(); top += tile_rows) {
      for (int left = x; left < right(); left += tile_cols) {
        all.push_back(Rect{left, top, tile_cols, tile_rows}.cropped(*this));
      }
    }
    return all;
  }
  bool operator==(const Rect&) const = default;
};

// The pixels on which windows are centred: cols × rows of them, `step` apart, from (x, y).
struct Grid {
  int x = 0, y = 0, cols = 0, rows = 0, step = 1;

  static Grid of(const Rect& rect) { return {rect.x, rect.y, rect.cols, rect.rows, 1}; }

  NEPHOS_INLINE size_t size() const { return size_t(cols) * rows; }
  Rect extent() const { return {x, y, (cols - 1) * step + 1, (rows - 1) * step + 1}; }
  // `cells` counts in samples of this grid.
  Grid part(const Rect& cells) const {
    return {x + cells.x * step, y + cells.y * step, cells.cols, cells.rows, step};
  }
};

// Equally shaped planes of floats, one after another.
struct Planes {
  float* data = nullptr;
  size_t row_pitch = 0, plane_pitch = 0;

  NEPHOS_INLINE static Planes packed(float* data, int cols, int rows) {
    return {data, size_t(cols), size_t(cols) * rows};
  }
  NEPHOS_INLINE float* row(int plane, int y) const { return data + plane * plane_pitch + y * row_pitch; }
  Planes from(int x, int y) const { return {row(0, y) + x, row_pitch, plane_pitch}; }
};

}  // namespace nephos
