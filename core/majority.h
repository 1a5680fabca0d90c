#pragma once

#include <cstdint>

#include "core/geometry.h"

namespace nephos {

// Gives each pixel of `rect` the commonest label in the square of that radius around it, as far as `labels`
// goes. No-data stays and has no vote. In a tie a pixel keeps its label if it can, and else takes the lowest.
void majority_filter(const uint16_t* labels, const Rect& labelled, int radius, uint16_t nodata,
                     const Rect& rect, uint16_t* out);

}  // namespace nephos
