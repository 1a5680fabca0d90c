// Seeded sets of points that are hard for a hull, shared by tests and benchmarks.
#pragma once

#include <algorithm>
#include <cmath>
#include <random>
#include <string_view>
#include <vector>

#include "core/hull/hull.h"

namespace nephos::test {

constexpr std::string_view kShapes[] = {"disk",  "square",        "gaussian",   "circle",        "grid",
                                        "line",  "nearly a line", "duplicates", "huge",          "tiny",
                                        "mixed", "offset",        "ring",       "ring on a grid"};

inline std::vector<Point> point_set(std::string_view shape, size_t count, int seed) {
  std::mt19937_64 engine(seed);
  const auto uniform = [&] { return double(engine() >> 11) * 0x1p-52 - 1; };
  const auto whole = [&](int below) { return double(engine() % below); };
  double angle = 0, wobble = 0;
  const auto next = [&]() -> Point {
    const double x = uniform(), y = uniform();
    if (shape.starts_with("ring")) {  // as of a polygon: in order, and mostly near the hull
      angle += 2 * M_PI / double(count), wobble = 0.8 * wobble + 0.03 * x;
      const double radius = 50 * std::exp(wobble + 0.2 * std::sin(2 * angle + seed));
      const Point point{5e5 + radius * std::cos(angle), 4e6 + radius * std::sin(angle)};
      return shape == "ring" ? point : Point{std::round(point.x), std::round(point.y)};
    }
    if (shape == "square") return {x, y};
    if (shape == "grid") return {0.1 * whole(30), 0.1 * whole(30) + 0.1 * whole(2)};
    if (shape == "line") return {3 * std::floor(50 * x), -7 * std::floor(50 * x)};
    if (shape == "nearly a line") return {x, x / 3 + 0x1p-54 * whole(3)};
    if (shape == "duplicates") return {whole(2) * (seed % 3) * (whole(2) - 0.5), -whole(2) * (seed % 2)};
    if (shape == "huge") return {x * 1.7e308, y * 1.7e308};
    if (shape == "tiny") return {0x1p-1074 * whole(99), 0x1p-1074 * whole(99)};
    if (shape == "mixed")
      return {std::ldexp(x, int(whole(2000)) - 1000), std::ldexp(y, int(whole(2000)) - 1000)};
    if (shape == "offset") return {1e15 + 9 * x, -1e15 + 9 * y};
    const double radius =
        shape == "circle" ? 1 : std::sqrt(shape == "disk" ? (y + 1) / 2 : -2 * std::log((1 - y) / 2));
    return {radius * std::cos(M_PI * x), radius * std::sin(M_PI * x)};
  };
  std::vector<Point> points(count);
  std::ranges::generate(points, next);
  return points;
}

// Of every shape, with sizes around those at which the method changes.
inline PointGroups mixed_groups(int seed, std::initializer_list<size_t> sizes) {
  PointGroups groups;
  for (const size_t size : sizes) {
    for (const std::string_view shape : kShapes) {
      std::ranges::copy(point_set(shape, size, ++seed), std::back_inserter(groups.points));
      groups.end_group();
    }
  }
  return groups;
}

}  // namespace nephos::test
