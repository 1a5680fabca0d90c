// What an output image holds.
#pragma once

#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "core/colour.h"

namespace nephos {

struct Layer {
  struct Category {
    int code;
    std::string name;
    Colour colour;
  };

  std::vector<std::string> band_names;
  std::vector<Category> legend;  // a layer with one holds uint16 class codes, any other floats
  double nodata = NAN;
  std::map<std::string, std::string> metadata;
  std::vector<std::string> band_units = {};  // none, or one for each band

  bool is_class_map() const { return !legend.empty(); }
  size_t bytes_per_pixel() const {
    return band_names.size() * (is_class_map() ? sizeof(uint16_t) : sizeof(float));
  }
};

}  // namespace nephos
