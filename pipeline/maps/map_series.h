// Any number of class rasters, of which none stays open.
#pragma once

#include <functional>

#include "pipeline/maps/class_map.h"

namespace nephos {

class MapSeries {
 public:
  using Opener = std::function<std::shared_ptr<Source>(size_t index)>;

  // Opens each in turn, so that a bad one is refused before any is read. `concurrent` is whether several may
  // be read at once.
  MapSeries(size_t count, Opener open, bool concurrent);

  size_t size() const { return names.size(); }
  // Any thread may.
  std::shared_ptr<Source> open(size_t index) const;

  // Passes work(index, progress) of each map to collect(), as parallel_in_order() does. Few maps are taken in
  // turn, which leaves the threads to each.
  template <class Work, class Collect>
  void for_each(const Progress& progress, Work work, Collect collect) const {
    const auto done = [&](size_t maps) { return double(maps) / double(size()); };
    if (concurrent_ && size() >= 2 * size_t(omp_get_max_threads())) {
      return parallel_in_order(
          size(), [&](size_t i) { return work(i, [](double /*fraction*/) {}); },
          [&](size_t i, auto& result) { collect(i, result), progress(done(i + 1)); });
    }
    for (size_t i = 0; i < size(); ++i) {
      auto result = work(i, part_of(progress, done(i), done(i + 1)));
      collect(i, result);
    }
  }

  std::vector<std::string> names;         // the files' stems, or if two are the same the names as given
  std::vector<std::string> given, times;  // the sources' own names and times
  std::vector<std::string> files;
  std::map<int, std::string> class_names;  // of all the maps
  std::string name_conflict;               // says where two maps name a code differently, if they do

 private:
  Opener open_;
  bool concurrent_;
  mutable std::mutex opening_;  // GDAL's drivers set themselves up without a lock
};

}  // namespace nephos
