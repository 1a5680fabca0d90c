#include "core/regions/borders.h"

namespace nephos {
namespace {

// Pixel x goes to x + 1, between two margins.
void paint(std::span<const Run> row, std::vector<int>& codes) {
  constexpr int kNoClass = INT32_MIN;
  std::ranges::fill(codes, kNoClass);
  for (const Run& run : row) std::fill_n(&codes[run.x + 1], run.length(), run.code);
}

void find_edges(const int* above, const int* below, int count, uint8_t* flags) {
  using enum Borders::Flag;
  NEPHOS_SIMD
  for (int x = 0; x < count; ++x) {
    const int right = above[x + 1] != below[x + 1], down = below[x] != below[x + 1],
              left = above[x] != below[x], up = above[x] != above[x + 1];
    flags[x] =
        uint8_t((right ? kRight : 0) | (down ? kDown : 0) | (left ? kLeft : 0) | (up ? kUp : 0) |
                ((right | left) & (down | up) ? kVertex : 0) | (right + down + left + up > 2 ? kNode : 0));
  }
}

}  // namespace

Borders::Borders(const RunRows& rows, const Rect& strip, int spacing)
    : strip_(strip), flags_(size_t(strip.rows + 1) * (strip.cols + 1)) {
  const auto pin = [&](Corner corner, int crossing) {
    at(corner) |= at(corner) & crossing ? kVertex | kNode : 0;
  };
  std::vector<int> above(strip.cols + 2), below(above);
  paint(rows.row(strip.y - 1), above);
  for (int y = strip.y; y <= strip.bottom(); ++y, above.swap(below)) {
    paint(rows.row(y), below);
    find_edges(above.data(), below.data(), strip.cols + 1, &at({y, 0}));
    // The image's frame stays straight.
    for (const int x : {0, strip.cols}) pin({y, x}, kLeft | kRight);
    if (spacing == 0) continue;
    for (int x = 0; x <= strip.cols; x += spacing) pin({y, x}, kLeft | kRight);
    for (int x = 0; y % spacing == 0 && x <= strip.cols; ++x) pin({y, x}, kUp | kDown);
  }
}

}  // namespace nephos
