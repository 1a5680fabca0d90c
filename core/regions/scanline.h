#pragma once

#include <vector>

#include "core/geometry.h"
#include "core/hull/hull.h"
#include "core/runs.h"

namespace nephos {

// The pixels of `within` whose centres a polygon covers, ascending in y and then x. Its rings are in pixel
// coordinates. A centre on the border counts only on the right and at the top, so that of polygons that share
// a border just one has it.
std::vector<Run> fill_polygon(const PointGroups& rings, const Rect& within, int code);

}  // namespace nephos
