#include "core/regions/scanline.h"

#include <cmath>

#include "core/regions/polygons.h"

namespace nephos {

std::vector<Run> fill_polygon(const PointGroups& rings, const Rect& within, int code) {
  // Coordinates that were on a centre come back from a transformation a little to either side of it.
  constexpr double kRounding = 1e-6;
  const auto row_from = [&](double y) {
    return int(std::clamp<double>(std::ceil(y - 0.5 - kRounding), within.y, within.bottom()));
  };
  std::vector<Corner> crossings;  // each is the first pixel to the right of an edge
  for (size_t r = 0; r < rings.size(); ++r) {
    const auto ring = rings[r];
    for (size_t i = 0; i < ring.size(); ++i) {
      const auto [top, bottom] = std::ranges::minmax(ring[i], ring[(i + 1) % ring.size()], {}, &Point::y);
      for (int y = row_from(top.y), end = row_from(bottom.y); y < end; ++y) {
        const double x = std::lerp(top.x, bottom.x, greater((y + 0.5 - top.y) / (bottom.y - top.y), 0.0));
        crossings.push_back(
            {y, int(std::clamp<double>(std::floor(x + 0.5 + kRounding), within.x, within.right()))});
      }
    }
  }
  sort_by_row(crossings);
  std::vector<Run> runs;
  for (size_t i = 0; i < crossings.size(); i += 2) {
    if (crossings[i].x < crossings[i + 1].x)
      runs.push_back({crossings[i].y, crossings[i].x, crossings[i + 1].x, code});
  }
  return runs;
}

}  // namespace nephos
