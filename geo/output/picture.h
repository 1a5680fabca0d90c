// Small pictures for HTML pages.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/geometry.h"

namespace nephos {

// Every step-th pixel of a window, with the bytes of each pixel together.
struct Picture {
  Picture(const Rect& window, int largest_side, int channels)
      : step(divide_up(greater(window.cols, window.rows), largest_side)),
        grid{window.x, window.y, divide_up(window.cols, step), divide_up(window.rows, step), step},
        channels(channels),
        bytes(grid.size() * channels) {}

  // Calls paint(x, y, bytes) for those that lie in `part`.
  template <class Paint>
  void for_each_pixel(const Rect& part, Paint paint) {
    for (size_t at = 0; at < grid.size(); ++at) {
      const int x = grid.x + int(at % grid.cols) * step, y = grid.y + int(at / grid.cols) * step;
      if (part.contains(x, y)) paint(x, y, &bytes[at * channels]);
    }
  }

  std::string base64_png();

  int step;
  Grid grid;
  int channels;
  std::vector<uint8_t> bytes;
};

}  // namespace nephos
