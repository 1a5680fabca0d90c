// The shares of the classes in several maps or zones, as a page.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/map_class.h"

namespace nephos {

struct AreaPlot {
  static constexpr size_t kMostBars = 100;

  struct Entry {
    std::string name, time = {};
    std::optional<double> seconds = {};  // of that time
    std::map<int, double> areas = {};    // by class
  };

  std::vector<MapClass> classes;
  std::vector<Entry> scenes, zones;
  bool in_metres = true, within_zones = false;
};

std::string to_html(const AreaPlot& plot);

}  // namespace nephos
