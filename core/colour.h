#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace nephos {

using Colour = std::array<uint8_t, 3>;

// As in #1f77b4.
std::string hex(Colour colour);
Colour parse_colour(const std::string& hex);

}  // namespace nephos
