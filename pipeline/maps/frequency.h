// How often each pixel had each class, of the times that it had any.
#pragma once

#include "geo/output/sink.h"
#include "pipeline/maps/map_series.h"

namespace nephos {

// A band for each class, on the grid of the first map. It is written but not yet in place.
class FrequencyMap {
 public:
  FrequencyMap(const MapSeries& maps, const std::vector<MapClass>& classes, const Target& target,
               size_t memory, const Log& log, const Progress& progress);

  const StagedFile& file() const { return sink_.file(); }

 private:
  std::shared_ptr<Source> grid_;
  Layer layer_;
  Sink sink_;
};

}  // namespace nephos
