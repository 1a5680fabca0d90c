#include "pipeline/maps/frequency.h"

#include <unordered_map>

#include "core/text.h"
#include "geo/place/placement.h"
#include "geo/scene/regridded.h"

namespace nephos {
namespace {

Layer layer_of(const std::vector<MapClass>& classes) {
  Layer layer;
  for (const MapClass& each : classes) layer.band_names.push_back(each.name);
  return layer;
}

// A plane for each class. While maps are added it holds each count's difference from the one to its left, so
// a run costs two additions. Floats count exactly to 2^24.
class Counts {
 public:
  explicit Counts(const std::vector<MapClass>& classes) {
    for (const MapClass& each : classes) planes_.emplace(each.code, planes_.size());
  }

  void start(const Rect& window) { window_ = window, values_.assign(window.area() * planes_.size(), 0); }

  // Any thread may.
  void add(const RunRows& rows) {
    const std::scoped_lock lock(adding_);
    for (const Run& run : rows.runs) {
      float* first = &values_[planes_.at(run.code) * window_.area() + window_.index(run.x, run.y)];
      ++*first;
      if (run.end < window_.right()) --first[run.length()];
    }
  }

  std::span<float> frequencies() {
    parallel_for(window_.rows, [&](size_t y) {
      const auto row = [&](size_t plane) {
        return std::span(values_).subspan(plane * window_.area() + y * window_.cols, window_.cols);
      };
      std::vector<float> totals(window_.cols);
      for (size_t plane = 0; plane < planes_.size(); ++plane) {
        int count = 0;
        for (size_t x = 0; float& value : row(plane)) totals[x++] += value = float(count += int(value));
      }
      for (size_t plane = 0; plane < planes_.size(); ++plane)
        std::ranges::transform(row(plane), totals, row(plane).begin(), std::divides());
    });
    return values_;
  }

 private:
  std::unordered_map<int, size_t> planes_;  // by code
  Rect window_;
  std::vector<float> values_;
  std::mutex adding_;
};

}  // namespace

FrequencyMap::FrequencyMap(const MapSeries& maps, const std::vector<MapClass>& classes, const Target& target,
                           size_t memory, const Log& log, const Progress& progress)
    : grid_(maps.open(0)),
      layer_(layer_of(classes)),
      sink_(target, layer_, grid_->bounds.cols, grid_->bounds.rows, grid_->georeference, 128) {
  std::vector<std::string> resampled;
  Counts counts(classes);
  const std::vector<Rect> all = windows(sink_.block(), grid_->bounds, memory / 2 / layer_.bytes_per_pixel());
  for (size_t w = 0; w < all.size(); ++w) {
    counts.start(all[w]);
    const auto add = [&](size_t i, const Progress& /*progress*/) {
      const auto source = maps.open(i), on_grid = on_grid_of(*grid_, source);
      const ClassMap map(*on_grid);
      const std::vector<Rect> strips = all[w].tiles(all[w].cols, greater((1 << 19) / all[w].cols, 1));
      parallel_for(strips.size(), [&](size_t strip) { counts.add(map.read(strips[strip])); });
      return on_grid != source;
    };
    const Progress own =
        part_of(progress, double(w) / double(all.size()), double(w + 1) / double(all.size()));
    maps.for_each(own, add, [&](size_t i, bool moved) {
      if (moved && w == 0) resampled.push_back(maps.names[i]);
    });
    sink_.write(all[w], {{}, counts.frequencies()});
    own(1);
  }
  sink_.close();
  if (!resampled.empty())
    log.warning(text("The frequencies cover only the grid of ", grid_->name,
                     ", to which these maps were resampled: ", listed(resampled)));
}

}  // namespace nephos
