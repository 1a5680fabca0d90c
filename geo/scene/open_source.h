#pragma once

#include "geo/scene/source.h"

namespace nephos {

// Through GDAL. Of OTB's extended-filename options, `bands` and `sdataidx` are honoured. MODIS level 1B
// counts become reflectance.
std::shared_ptr<Source> open_source(const std::string& extended_name);

}  // namespace nephos
