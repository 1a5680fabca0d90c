#pragma once

#include "geo/products/products.h"

namespace nephos {

// GOES ABI level 1b as reflectance (bands 1 to 6) and brightness temperature, by the constants in each file.
// Level 2's imagery holds those already.
void add_abi(const std::vector<BandFile>& files, Stack& stack);

// For a level 1b file of any name. Nothing for other files.
std::optional<BandFile> abi_band_in(const std::string& path);

}  // namespace nephos
