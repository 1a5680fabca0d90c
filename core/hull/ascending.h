// Sorts points by x, then y.
#pragma once

#include <cstddef>

#include "core/hull/orientation.h"

namespace nephos {

// `points` is overwritten.
void sort_ascending(Point* points, Point* sorted, size_t count);

}  // namespace nephos
