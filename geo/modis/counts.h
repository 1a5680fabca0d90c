// The scaled integers of MODIS level 1B, by NASA's L1B file specification, section II.
#pragma once

#include <cstdint>

namespace nephos::modis {

constexpr uint16_t kBrightest = 32767, kUnusable = 65535;

// Every value above kBrightest is a flag. Two occur over bright cloud, which must not become a hole:
// "saturated" and "cannot aggregate". They too come with the uncertainty of unusable data.
constexpr uint16_t usable_count(uint16_t count, uint8_t uncertainty = 0) {
  if (count == 65533 || count == 65528) return kBrightest;
  return count > kBrightest || (uncertainty & 15) == 15 ? kUnusable : count;
}

}  // namespace nephos::modis
