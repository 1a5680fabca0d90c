// Values on a lattice of cells, in host or device memory, and the constants of the formulas that fill them.
#pragma once

#include <cstddef>

#include "core/committee/moments.h"
#include "core/geometry.h"

namespace nephos {

// Keeps one network from ruling a class out alone.
constexpr float kPosteriorFloor = 0.02F;
// Keeps the logarithm of a flat window's texture finite. It is in deviations of the component.
constexpr float kTextureFloor = 0.02F;
// Edges whose variance is well below this are smoothed over. It grows with the smoothing's radius in cells:
// most wide windows hold a border, where a fit would copy the image's noise into the map.
constexpr float edge_variance(int radius) { return 0.0025F * float(greater(radius * radius * radius, 8)); }
// Missing bands are estimated in so many rounds, from the components whose variance is well above the noise.
constexpr int kFillingRounds = 16;
constexpr float signal_share(float deviation) { return 1 / (1 + 0.02F / (deviation * deviation)); }
// Added to each smoothed probability, which can overshoot below 0.
constexpr float kProbabilityFloor = 1e-3F;

// Row by row, and within a row plane by plane, so that a stage finds all its inputs close together. A table
// of samples is a lattice of one row.
struct Cells {
  static constexpr int kSlack = 16;  // a vector that starts in a row may reach so far beyond its end

  float* data = nullptr;
  Rect rect;
  int planes = 0;

  // An odd number of cache lines, or the planes would all compete for one set of the cache.
  NEPHOS_INLINE ptrdiff_t pitch() const {
    return ptrdiff_t(divide_up(rect.cols + kSlack, kSlack) | 1) * kSlack;
  }
  NEPHOS_INLINE ptrdiff_t row_pitch() const { return planes * pitch(); }
  NEPHOS_INLINE float* at(int x, int y, int plane = 0) const {
    return data + (y - rect.y) * row_pitch() + plane * pitch() + (x - rect.x);
  }
  size_t size() const { return rect.rows * row_pitch() + 4 * kSlack; }

  // Linear between the centres of the cells, at the centre of a place that is 2^shift times narrower.
  NEPHOS_INLINE float interpolated(int x, int y, int plane, int shift) const {
    const int steps = 2 << shift, u = 2 * x + 1 - steps / 2, v = 2 * y + 1 - steps / 2;
    const float unit = 1.F / float(steps), right = float(u & (steps - 1)) * unit,
                lower = float(v & (steps - 1)) * unit;
    const float *above = at(u >> (shift + 1), v >> (shift + 1), plane), *below = above + row_pitch();
    return (above[0] * (1 - right) + above[1] * right) * (1 - lower) +
           (below[0] * (1 - right) + below[1] * right) * lower;
  }
};

// The cells that are 2^shift times wider and cover `rect`, which may start before the image.
inline Rect covering(const Rect& rect, int shift) {
  const int x = rect.x >> shift, y = rect.y >> shift;
  return {x, y, ((rect.right() - 1) >> shift) + 1 - x, ((rect.bottom() - 1) >> shift) + 1 - y};
}

inline Rect covered_by(const Rect& cells, int shift) {
  return {cells.x << shift, cells.y << shift, cells.cols << shift, cells.rows << shift};
}

inline Rect grown(const Rect& rect, int by) { return rect.padded({by, by}); }

}  // namespace nephos
