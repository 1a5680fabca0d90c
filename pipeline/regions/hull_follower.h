// Writes the hulls of a class map's regions on threads of its own, while the map is being made.
#pragma once

#include <atomic>
#include <future>

#include "geo/scene/piped_map.h"
#include "pipeline/raster/writer.h"

namespace nephos {

// The hulls are those that write_raster_hulls() would give for the map's file. Unless finish() is called, it
// leaves no file.
class HullFollower {
 public:
  // For `layer`, as it is written from `image` to `map`.
  HullFollower(const std::string& path, const Layer& layer, const Source& image, const Target& map,
               size_t memory);
  ~HullFollower();

  // Both throw what went wrong with the hulls.
  void put(const Rect& chunk, const LayerPixels& pixels);
  // Once the map is in place.
  void finish(const Progress& progress);

 private:
  PipedMap map_;
  std::atomic<double> done_ = 0;
  std::promise<void> opened_, map_in_place_;
  std::shared_future<void> writing_;
};

}  // namespace nephos
