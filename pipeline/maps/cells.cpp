#include "pipeline/maps/cells.h"

#include "core/hull/longitudes.h"
#include "core/text.h"

namespace nephos {

Cells::Cells(const Source& map, const Ground& ground, double size)
    : ground_(ground), size_(size), wraps_(ground.bend_spacing() > 0) {
  const Rect bounds = map.bounds;
  stride_ = wraps_ ? ground.bend_spacing() : bounds.cols;
  const char* unit = ground.surface().geographic() ? "degrees" : "the units of its CRS";
  if (ground.surface().geographic() && size > ground.surface().turn())
    fail("-cell is in degrees for ", map.name, ", so it cannot be ", size);
  Point low{HUGE_VAL, HUGE_VAL}, high = -low;
  const int step = wraps_ ? stride_ : greater(bounds.cols, bounds.rows);
  for (const Rect& part : bounds.tiles(step, step)) {
    for (const int corner : {0, 1, 2, 3}) {
      const Point at = ground.at(
          {double(corner % 2 ? part.right() : part.x), double(corner / 2 ? part.bottom() : part.y)});
      low = {lesser(low.x, at.x), lesser(low.y, at.y)}, high = {greater(high.x, at.x), greater(high.y, at.y)};
    }
  }
  west_ = std::floor(low.x / size), north_ = std::ceil(high.y / size);
  const double cols = std::ceil(high.x / size) - west_, rows = north_ - std::floor(low.y / size);
  const Point origin = ground.at({0.5 * bounds.cols, 0.5 * bounds.rows}),
              next = ground.at({0.5 * bounds.cols, 0.5 * bounds.rows + 1});
  if (const double pixel = std::hypot(next.x - origin.x, next.y - origin.y); size < pixel * 0.999)
    fail("-cell ", size, " is smaller than a pixel of ", map.name, ", which is ", pixel, " in ", unit);
  if (!(cols * rows <= kMost))
    fail("-cell ", size, ", in ", unit, ", would cut ", map.name, " into ", cols * rows,
         " cells, and the limit is ", kMost);
  cols_ = int(cols), rows_ = int(rows);
}

int Cells::cell_at(int x, int y) const {
  // Centres on the cells' edges must all go one way, however they are rounded.
  constexpr double kNudge = 1e-7;
  const Point at = ground_.at({x + 0.5, y + 0.5});
  return int(std::clamp(north_ - 1 - std::floor(at.y / size_ + kNudge), 0.0, rows_ - 1.0)) * cols_ +
         int(std::clamp(std::floor(at.x / size_ + kNudge) - west_, 0.0, cols_ - 1.0));
}

std::vector<Run> Cells::runs(const Rect& strip) const {
  std::vector<Run> all;
  for (int y = strip.y; y < strip.bottom(); ++y) {
    for (int x = 0; x < strip.cols; x = all.back().end) {
      const int cell = cell_at(x, y), limit = lesser(x + stride_, strip.cols);
      int inside = x, step = 1;  // gallops, then bisects
      for (; inside + step < limit && cell_at(inside + step, y) == cell; step *= 2) inside += step;
      for (step /= 2; step > 0; step /= 2)
        inside += inside + step < limit && cell_at(inside + step, y) == cell ? step : 0;
      all.push_back({y, x, inside + 1, cell});
    }
  }
  return all;
}

std::array<Point, 4> Cells::corners(int cell) const {
  const int row = cell / cols_;
  const double south = (north_ - 1 - row) * size_;
  double west = (west_ + cell % cols_) * size_;
  // Longitudes may run on across the date line, as a swath's do.
  const Surface& surface = ground_.surface();
  const bool beyond = surface.geographic() && std::abs(west + size_ / 2) - size_ * 0.499 > surface.turn() / 2;
  if (wraps_ || beyond) west = longitude_near(west + size_ / 2, 0, surface) - size_ / 2;
  return {{{west, south}, {west + size_, south}, {west + size_, south + size_}, {west, south + size_}}};
}

}  // namespace nephos
