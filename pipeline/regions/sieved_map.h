// A class raster without its small regions, as a file that is not yet in place.
#pragma once

#include "geo/output/sink.h"
#include "pipeline/maps/class_map.h"

namespace nephos {

class SievedMap {
 public:
  SievedMap(const ClassMap& map, const Target& target, int64_t least_pixels, bool diagonals,
            const Progress& progress);

  Source& source() { return *source_; }
  const StagedFile& file() const { return sink_.file(); }

 private:
  Layer layer_;
  Sink sink_;
  std::shared_ptr<Source> source_;
};

}  // namespace nephos
