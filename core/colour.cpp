#include "core/colour.h"

#include <cstdio>

#include "core/text.h"

namespace nephos {

std::string hex(Colour colour) {
  std::array<char, 8> digits{};
  std::snprintf(digits.data(), digits.size(), "#%02x%02x%02x", colour[0], colour[1], colour[2]);
  return digits.data();
}

Colour parse_colour(const std::string& hex) {
  if (hex.size() != 7 || hex[0] != '#' ||
      hex.find_first_not_of("0123456789abcdefABCDEF", 1) != std::string::npos) {
    fail("A colour is written like #1f77b4, not '", hex, "'");
  }
  const unsigned long rgb = std::stoul(hex.substr(1), nullptr, 16);
  return {uint8_t(rgb >> 16), uint8_t(rgb >> 8), uint8_t(rgb)};
}

}  // namespace nephos
