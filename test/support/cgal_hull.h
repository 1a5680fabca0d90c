#pragma once

#include "core/hull/hull.h"

namespace nephos::test {

// By CGAL, with exact predicates, from the least point. CGAL is GPL, and serves only tests and benchmarks.
std::vector<Point> cgal_hull(std::span<const Point> points);

}  // namespace nephos::test
