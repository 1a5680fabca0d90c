#include "geo/place/lattice.h"

#include <algorithm>

#include "core/hull/longitudes.h"

namespace nephos {
namespace {

// The cell that a position is in or nearest to, and how far through it.
std::pair<size_t, double> locate(const std::vector<double>& edges, double position) {
  // Edges are nearly even as a rule.
  const double guess = (position - edges.front()) / (edges.back() - edges.front()) * double(edges.size() - 1);
  auto cell = size_t(guess > 0 ? lesser(guess, double(edges.size() - 2)) : 0);
  while (cell > 0 && position < edges[cell]) --cell;
  while (cell + 2 < edges.size() && position >= edges[cell + 1]) ++cell;
  return {cell, (position - edges[cell]) / (edges[cell + 1] - edges[cell])};
}

Point between(Point a, Point b, double share) {
  return {a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share};
}

}  // namespace

std::optional<Lattice> Lattice::of(const std::vector<Georeference::ControlPoint>& points) {
  Lattice found;
  for (size_t i = 0; i < points.size() && points[i].row == points[0].row; ++i)
    found.cols.push_back(points[i].col);
  const size_t width = found.cols.size();
  if (width < 2 || points.size() % width != 0 || points.size() == width) return std::nullopt;
  for (size_t i = 0; i < points.size(); ++i) {
    if (i % width == 0) found.rows.push_back(points[i].row);
    if (points[i].col != found.cols[i % width] || points[i].row != found.rows.back()) return std::nullopt;
    found.nodes.push_back({points[i].x, points[i].y});
  }
  const auto ascends = [](const std::vector<double>& edges) {
    return std::ranges::adjacent_find(edges, std::greater_equal()) == edges.end();
  };
  return ascends(found.cols) && ascends(found.rows) ? std::optional(found) : std::nullopt;
}

void Lattice::unwrap(const Surface& surface) {
  double west = INFINITY;
  for (size_t first = 0; first < nodes.size(); first += cols.size()) {
    if (first > 0) nodes[first].x = longitude_near(nodes[first].x, nodes[first - cols.size()].x, surface);
    unwrap_path(std::span(nodes).subspan(first, cols.size()), surface);
  }
  for (const Point node : nodes) west = lesser(west, node.x);
  if (!surface.geographic() || west >= -surface.turn() / 2) return;
  for (Point& node : nodes) node.x += surface.turn();
}

Point Lattice::to_ground(Point pixel) const {
  const auto [col, across] = locate(cols, pixel.x);
  const auto [row, down] = locate(rows, pixel.y);
  const Point *above = &nodes[row * cols.size() + col], *below = above + cols.size();
  return between(between(above[0], above[1], across), between(below[0], below[1], across), down);
}

Point Lattice::to_pixel(Point place, const Surface& surface) const {
  const double turn = surface.geographic() ? surface.turn() : 0;
  const auto from_node = [&](Point node) {
    return Point{turn > 0 ? std::remainder(place.x - node.x, turn) : place.x - node.x, place.y - node.y};
  };
  // A start among every fourth node is near enough.
  size_t nearest = 0;
  double least = INFINITY;
  for (size_t row = 0; row < rows.size(); row += 4) {
    for (size_t node = row * cols.size(); node < (row + 1) * cols.size(); node += 4) {
      const Point gap = from_node(nodes[node]);
      if (gap.x * gap.x + gap.y * gap.y < least) least = gap.x * gap.x + gap.y * gap.y, nearest = node;
    }
  }
  const Point target{nodes[nearest].x + from_node(nodes[nearest]).x, place.y};
  Point pixel{cols[nearest % cols.size()], rows[nearest / cols.size()]};
  for (int step = 0; step < 30; ++step) {
    const Point at = to_ground(pixel), right = to_ground({pixel.x + 1, pixel.y}),
                below = to_ground({pixel.x, pixel.y + 1});
    const Point u{right.x - at.x, right.y - at.y}, v{below.x - at.x, below.y - at.y},
        miss{target.x - at.x, target.y - at.y};
    const double determinant = u.x * v.y - u.y * v.x;
    const Point move{(miss.x * v.y - miss.y * v.x) / determinant,
                     (u.x * miss.y - u.y * miss.x) / determinant};
    pixel = {pixel.x + move.x, pixel.y + move.y};
    if (std::abs(move.x) + std::abs(move.y) < 1e-3) return pixel;
  }
  return {NAN, NAN};
}

}  // namespace nephos
