// Discards most of a small set: the points that are surely inside the octagon of its extremes in eight
// directions (Akl and Toussaint, 1978). Unlike QuickHull, it takes no branch that depends on a point.
#pragma once

#include <array>
#include <span>

#include "core/hull/orientation.h"

namespace nephos {

constexpr size_t kOctagonLeast = 8, kOctagonMost = 4096;  // points

// Copies those that may be on the lower chain to `lower`, and negated those that may be on the upper chain to
// `upper`, and returns their numbers. Both, and `spare`, need room for eight more than the points.
std::array<size_t, 2> filter_by_octagon(std::span<const Point> points, Point* lower, Point* upper,
                                        Point* spare);

}  // namespace nephos
