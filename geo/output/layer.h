// What an output image holds.
#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/map_class.h"

namespace nephos {

// Some of a layer's pixels, as a plane for each band. A class map has codes, and any other layer values. A
// layer that is not wanted has neither.
struct LayerPixels {
  std::span<uint16_t> codes;
  std::span<float> values;

  std::span<std::byte> bytes() const {
    return codes.empty() ? std::as_writable_bytes(values) : std::as_writable_bytes(codes);
  }
};

struct Layer {
  std::vector<std::string> band_names;
  std::vector<MapClass> legend;  // a layer with one holds uint16 class codes, any other floats
  double nodata = NAN;
  std::map<std::string, std::string> metadata;
  std::vector<std::string> band_units = {};  // none, or one for each band

  bool is_class_map() const { return !legend.empty(); }
  size_t bytes_per_pixel() const {
    return band_names.size() * (is_class_map() ? sizeof(uint16_t) : sizeof(float));
  }
};

// Memory for a layer's pixels, which is kept from one use to the next.
class LayerBuffer {
 public:
  LayerPixels reserve(const Layer& layer, size_t pixels) {
    const auto front = [count = pixels * layer.band_names.size()](auto& memory) {
      if (memory.size() < count) memory.resize(count);
      return std::span(memory).first(count);
    };
    return layer.is_class_map() ? LayerPixels{front(codes_), {}} : LayerPixels{{}, front(values_)};
  }

 private:
  std::vector<uint16_t> codes_;
  std::vector<float> values_;
};

}  // namespace nephos
