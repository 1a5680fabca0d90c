#include "core/hull/longitudes.h"

#include <algorithm>
#include <cmath>

namespace nephos {
namespace {

// The latitude of the pole that all the points are within 30° of, or 0.
double pole_of(std::span<const Point> points, double turn) {
  const double pole = points.empty() ? 0 : std::copysign(turn / 4, points.front().y);
  const auto is_near = [&](Point point) { return std::abs(point.y - pole) <= turn / 12; };
  return std::ranges::all_of(points, is_near) ? pole : 0;
}

LongitudeSpan extent_of(std::span<const Point> points) {
  LongitudeSpan extent{INFINITY, -INFINITY};
  for (const Point point : points) extent = {lesser(extent.west, point.x), greater(extent.east, point.x)};
  return extent;
}

// The widest stretch of longitudes between the points and the spans.
LongitudeSpan widest_gap(std::span<const Point> points, LongitudeSpan extent,
                         std::vector<LongitudeSpan> spans) {
  // A gap matters only if it is wide, so the points of a slice can count as one span, which spares a sort.
  constexpr int kSlices = 16;
  std::vector<LongitudeSpan> slices(kSlices + 1, {INFINITY, -INFINITY});
  for (const Point point : points) {
    LongitudeSpan& slice = slices[size_t((point.x - extent.west) / (extent.east - extent.west) * kSlices)];
    slice = {lesser(slice.west, point.x), greater(slice.east, point.x)};
  }
  std::ranges::copy_if(slices, std::back_inserter(spans),
                       [](LongitudeSpan slice) { return slice.west <= slice.east; });
  std::ranges::sort(spans, {}, &LongitudeSpan::west);
  double reached = spans.front().east;
  LongitudeSpan widest{reached, reached};
  for (const auto [west, east] : spans) {
    if (west - reached > widest.east - widest.west) widest = {reached, west};
    reached = greater(reached, east);
  }
  return widest;
}

}  // namespace

double longitude_near(double longitude, double near, const Surface& surface) {
  if (!surface.geographic() || !(std::abs(near - longitude) > surface.turn() / 2)) return longitude;
  return longitude + std::round((near - longitude) / surface.turn()) * surface.turn();
}

void unwrap_path(std::span<Point> path, const Surface& surface) {
  for (size_t i = 1; i < path.size(); ++i) path[i].x = longitude_near(path[i].x, path[i - 1].x, surface);
}

void unwrap_short_edges(std::span<Point> vertices, const Surface& surface) {
  if (!surface.geographic()) return;
  const double turn = surface.turn();
  if (const auto [west, east] = extent_of(vertices); east - west <= turn / 2) return;
  std::vector<Point> moved(vertices.begin(), vertices.end());
  double shift = 0, least_shift = 0;
  for (size_t i = 1; i < moved.size(); ++i) {
    const double step = vertices[i].x - vertices[i - 1].x;
    if (std::abs(std::abs(step) - turn) < turn / 36) shift -= std::copysign(turn, step);
    moved[i].x += shift, least_shift = lesser(least_shift, shift);
  }
  // A shape that spans the world, with edges along the seam, is meant as it is.
  if (const auto [west, east] = extent_of(moved); east == west || east - west >= turn / 2) return;
  for (size_t i = 0; i < moved.size(); ++i) vertices[i].x = moved[i].x - least_shift;
}

bool close_over_pole(std::vector<Point>& ring, const Surface& surface) {
  const double pole = surface.geographic() ? pole_of(ring, surface.turn()) : 0;
  if (pole == 0 || std::ranges::count(ring, pole, &Point::y) > 0) return false;
  std::vector<Point> path = ring;
  path.push_back(ring.front());
  unwrap_path(path, surface);
  if (path.back().x == path.front().x) return false;
  path.insert(path.end(), {{path.back().x, pole}, {path.front().x, pole}});
  ring = path;
  return true;
}

void bridge_seam(std::span<Point> points, const Surface& surface, std::vector<LongitudeSpan> spans) {
  if (!surface.geographic()) return;
  const double turn = surface.turn();
  const auto [west, east] = extent_of(points);
  if (!(east - west > turn / 2)) return;
  const LongitudeSpan gap = widest_gap(points, {west, east}, std::move(spans));
  const double width = greater(gap.west + turn, east) - lesser(gap.east, west + turn);
  if (width >= turn / 2 || width == 0) return;
  for (Point& point : points) point.x += point.x <= gap.west ? turn : 0;
}

std::vector<Point> polar_cap(std::span<const Point> points, const Surface& surface) {
  const double pole = surface.geographic() ? pole_of(points, surface.turn()) : 0;
  if (pole == 0) return {};
  const double turn = surface.turn();
  const auto [first, last] = std::ranges::minmax(points, {}, &Point::x);
  if (last.x - first.x <= turn / 2) return {};
  if (const LongitudeSpan gap = widest_gap(points, {first.x, last.x}, {}); gap.east - gap.west >= turn / 2)
    return {};
  // The hull spans a whole turn, and its side from the last point to the first crosses the seam.
  const double west = lesser(first.x, last.x <= turn / 2 ? -turn / 2 : last.x <= turn ? 0 : first.x);
  const double gap = first.x + turn - last.x,
               seam = gap > 0 ? std::lerp(last.y, first.y, (west + turn - last.x) / gap) : first.y;
  return {{west, pole}, {west + turn, pole}, {west, seam}, {west + turn, seam}};
}

}  // namespace nephos
