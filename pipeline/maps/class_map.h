// Any class raster, read as runs of pixels.
#pragma once

#include <mutex>
#include <set>

#include "core/parallel.h"
#include "core/regions/threshold.h"
#include "core/training/legend.h"
#include "geo/log.h"
#include "geo/scene/source.h"

namespace nephos {

// Threads may share one.
class ClassMap {
 public:
  // With a threshold, the source is an image of one band.
  explicit ClassMap(Source& source, const std::optional<Threshold>& threshold = {});

  // They depend on the map's size alone, and so do the order of results and their sums.
  std::vector<Rect> strips(int least_rows = 1) const;
  // Of the part that lies in the map. No-data has no runs, nor has a class that is not in `only`, if that is
  // given.
  RunRows read(const Rect& part, const std::set<int>& only, Block& block) const;
  RunRows read(const Rect& part) const {
    Block block;
    return read(part, {}, block);
  }

  // Passes work(strip, rows) of each strip to collect(), as parallel_in_order() does.
  template <class Work, class Collect>
  void scan(const Progress& progress, Work work, Collect collect) const {
    const std::vector<Rect> all = strips();
    parallel_in_order(
        all.size(), [&](size_t i) { return work(all[i], read(all[i])); },
        [&](size_t i, auto& result) { collect(result), progress(double(i + 1) / double(all.size())); });
  }
  template <class Use>
  void scan(const Progress& progress, Use use) const {
    scan(
        progress, [](const Rect& /*strip*/, RunRows rows) { return rows; }, use);
  }

  // Its code, if it has no name.
  std::string name_of(int code) const;
  // With the names and colours of `legend`, or else the map's own.
  std::vector<MapClass> classes(const std::set<int>& codes, const Legend& legend = {}) const;

  Source& source;
  const std::optional<Threshold> threshold;

 private:
  mutable std::mutex reading_;
};

}  // namespace nephos
