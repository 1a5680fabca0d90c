// Convex hulls on the GPU: the same vertices as core/hull/hull.h gives.
#pragma once

#include "core/hull/hull.h"

namespace nephos::gpu {

// Takes up to 2³⁰ points. If `resident_ms` is given, the work is done twice, and it gets the time of the
// second: from points in device memory to hulls in host memory.
PointGroups convex_hulls(const PointGroups& groups, double* resident_ms = nullptr);

}  // namespace nephos::gpu
