#pragma once

#include <string>

#include "core/colour.h"

namespace nephos {

constexpr int kMaxClassCode = 65534;  // a palette needs 16-bit codes, and no-data takes one
constexpr int kMaxClasses = 1000;

struct MapClass {
  int code = 0;
  std::string name;
  Colour colour{};
  bool operator==(const MapClass&) const = default;
};

}  // namespace nephos
