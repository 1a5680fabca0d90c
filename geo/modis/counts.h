// The scaled integers of MODIS level 1B, by NASA's L1B file specification, section II.
#pragma once

#include <cstdint>
#include <string>

#include "geo/scene/source.h"

namespace nephos::modis {

constexpr uint16_t kBrightest = 32767, kUnusable = 65535;
constexpr uint16_t kSaturated = 65533, kAboveRange = 65529, kCannotAggregate = 65528;

// Only in band 2 does "cannot aggregate" mean bright cloud.
inline bool aggregates_cloud(const std::string& band) { return band == "2"; }

// Every value above kBrightest is a flag. Those that occur over bright cloud must not become holes, though
// they too come with the uncertainty of unusable data.
constexpr uint16_t usable_count(uint16_t count, uint8_t uncertainty, bool aggregates_cloud) {
  if (count == kSaturated || count == kAboveRange || (count == kCannotAggregate && aggregates_cloud))
    return kBrightest;
  return count > kBrightest || (uncertainty & 15) == 15 ? kUnusable : count;
}

inline BandInfo band_info(const std::string& band, bool emissive) {
  if (emissive) return {"radiance, MODIS band " + band, "W/m2/sr/um"};
  return {"reflectance, MODIS band " + band, "reflectance"};
}

}  // namespace nephos::modis
