#include "pipeline/zones/zones.h"

#include <deque>

#include "core/parallel.h"
#include "geo/vector/buffers.h"

namespace nephos {

std::vector<Zone> zones_of(const Shapes& shapes, const Source& image, double buffer) {
  std::optional<Ground> ground;
  if (buffer != 0) ground.emplace(image);
  const double margin = ground && buffer > 0 ? length_in_pixels(buffer, *ground, image.bounds) : 0;
  constexpr size_t kTogether = 2000;
  const size_t count = shapes.features.size(), tasks = divide_up(count, kTogether);
  std::deque<ShapesToPixels> placers;  // one for each thread
  while (placers.size() < lesser<size_t>(tasks, omp_get_max_threads()))
    placers.push_back(shapes.over(image, margin));
  std::vector<Zone> zones(count);
  parallel_for(placers.size(), [&](size_t own) {
    for (size_t i = count * own / placers.size(); i < count * (own + 1) / placers.size(); ++i) {
      if (!shapes.features[i].geometry) continue;
      std::vector<Run> runs;
      for (const auto& part : placers[own](*shapes.features[i].geometry)) {
        const std::vector<Run> more =
            ground ? pixels_within(buffer, *part, *ground, image.bounds) : pixels_of(*part, image.bounds, 0);
        runs.insert(runs.end(), more.begin(), more.end());
      }
      zones[i] = Zone(std::move(runs));
    }
  });
  return zones;
}

Zone whole_image(const Rect& bounds) {
  std::vector<Run> rows;
  for (int y = 0; y < bounds.rows; ++y) rows.push_back({y, 0, bounds.cols, 0});
  return Zone(std::move(rows));
}

}  // namespace nephos
