// Follows the regions of a strip of a class raster down its rows. It holds one row, and for each region that
// is still open the two sides of its hull so far and, if a polygon is wanted, its runs.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "core/geometry.h"
#include "core/regions/polygons.h"
#include "core/runs.h"

namespace nephos {

enum class RasterGrouping { kRegion, kClass, kAll };

// Over some pixels: their area, and if they have values, the sum of those and the greatest.
struct Totals {
  double area = 0, sum = 0, peak = -HUGE_VAL;

  void operator+=(const Totals& more) { area += more.area, sum += more.sum, peak = greater(peak, more.peak); }
};

class Outline {
 public:
  int code = 0;
  int64_t pixels = 0;
  Totals totals;
  std::vector<Run> border;  // its runs in the strip's first and last row, where it may go on

  // For its polygon, in any order.
  std::vector<Run> runs;
  std::vector<Corner> vertices;

  // Starts anew, and keeps its memory.
  void reset(int new_code);
  // Rows must not go back up.
  void add(const Run& run, const Totals& of_run);
  void absorb(Outline& other);
  // The hull of the pixels' corners, in either direction, appended to `ring`.
  void append_corners(std::vector<Point>& ring);

  template <class Visit>
  void members(Visit visit) {
    visit(code, pixels, totals, border, runs, vertices, left_, right_, row_);
  }

 private:
  void close_row();

  // Lower chains of (y, x) and of (y, −x): the left and the right side.
  std::vector<Point> left_, right_;
  // From the first to the last pixel of the latest row, if that is not yet in the sides.
  Run row_{0, 0, 0, 0};
};

class RegionTracker {
 public:
  using Measure = std::function<Totals(const Run&)>;
  using Done = std::function<void(Outline&)>;

  // A region is done when a row passes without it; classes are done at the end, by ascending code.
  RegionTracker(const Rect& strip, RasterGrouping grouping, bool diagonals, bool keep_runs, Measure measure,
                Done done)
      : strip_(strip),
        grouping_(grouping),
        diagonals_(diagonals),
        keep_runs_(keep_runs),
        measure_(std::move(measure)),
        done_(std::move(done)) {}

  // Every row in turn, even an empty one.
  void add_row(std::span<const Run> runs);
  void finish();

 private:
  Rect strip_;
  RasterGrouping grouping_;
  bool diagonals_, keep_runs_;
  Measure measure_;
  Done done_;
  std::map<int, Outline> classes_;
  std::vector<Run> above_;
  std::vector<int> above_regions_, regions_, parent_, unused_;  // indices of outlines_
  std::vector<Outline> outlines_;
  std::vector<uint8_t> settled_;  // for this row: continued, or dealt with
};

}  // namespace nephos
