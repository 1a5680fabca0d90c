#include "pipeline/regions/hull_follower.h"

#include <omp.h>

#include <algorithm>
#include <chrono>

#include "geo/scene/open_source.h"
#include "pipeline/regions/region_outlines.h"

namespace nephos {
namespace {

Rect size_of(const Grid& grid) { return {0, 0, grid.cols, grid.rows}; }

}  // namespace

HullFollower::HullFollower(const std::string& path, const Layer& layer, const Source& image,
                           const Target& map, size_t memory)
    : map_(size_of(boxed(Grid::of(image.bounds), map)), layer.nodata, memory) {
  map_.name = map.path;
  map_.georeference = image.georeference.sampled(boxed(Grid::of(image.bounds), map));
  map_.files = image.files;
  for (const MapClass& category : layer.legend) map_.class_names[category.code] = category.name;

  const auto progress = [this, in_place = map_in_place_.get_future().share()](double fraction) {
    done_ = fraction;
    if (fraction == 0) opened_.set_value();
    if (fraction == 1) in_place.get();  // the hulls must not replace those of a map that stays
  };
  const std::future<void> opened = opened_.get_future();
  writing_ = std::async(std::launch::async, [this, path, progress, threads = omp_get_max_threads()] {
    omp_set_num_threads(threads);  // a new thread does not inherit the number
    try {
      write_outlines(map_, path, {}, Team(), progress);
    } catch (...) {
      map_.close();
      throw;
    }
  });
  // GDAL's drivers fill in their metadata on first use, without a lock, so two files must not be opened at
  // once.
  while (opened.wait_for(std::chrono::milliseconds(10)) == std::future_status::timeout) {
    if (writing_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) writing_.get();
  }
}

HullFollower::~HullFollower() {
  map_.close();
  map_in_place_ = {};  // a broken promise ends the wait with an exception
}

void HullFollower::put(const Rect& chunk, const LayerPixels& pixels) {
  if (!map_.put(chunk, pixels.codes)) writing_.get();
}

void HullFollower::finish(const Progress& progress) {
  // The hulls may not overwrite the map's sidecars, which are known only now.
  std::ranges::copy(open_codes(map_.name)->files, std::back_inserter(map_.files));
  map_in_place_.set_value();
  while (writing_.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout) progress(done_);
  writing_.get();
}

}  // namespace nephos
