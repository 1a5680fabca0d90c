#include "geo/vector/buffers.h"

#include <numbers>

#include "core/regions/scanline.h"
#include "geo/gdal_support.h"
#include "geo/vector/shapes.h"

namespace nephos {
namespace {

// Between pixels and metres, in the plane that touches the Earth at one pixel.
struct LocalPlane {
  LocalPlane(const Ground& ground, Point pixel) : origin(pixel) {
    const Point at = ground.at(pixel), right = ground.at({pixel.x + 1, pixel.y}),
                down = ground.at({pixel.x, pixel.y + 1});
    const GroundScale scale = ground.surface().scale(at);
    column = scale.of({right.x - at.x, right.y - at.y}), row = scale.of({down.x - at.x, down.y - at.y});
  }

  double pixel_area() const { return column.x * row.y - column.y * row.x; }
  double least_side() const { return lesser(std::hypot(column.x, column.y), std::hypot(row.x, row.y)); }
  // By what share its lengths are wrong at the corners of a box.
  double distortion(const Ground& ground, const OGREnvelope& box) const {
    double worst = 0;
    for (const Point corner :
         {Point{box.MinX, box.MinY}, {box.MinX, box.MaxY}, {box.MaxX, box.MinY}, {box.MaxX, box.MaxY}}) {
      const LocalPlane there(ground, corner);
      for (const auto& [a, b] : {std::pair(column, there.column), {row, there.row}})
        worst = std::fmax(worst, std::abs(std::hypot(b.x, b.y) / std::hypot(a.x, a.y) - 1));
    }
    return worst;
  }
  Point to_metres(Point pixel) const {
    const double x = pixel.x - origin.x, y = pixel.y - origin.y;
    return {x * column.x + y * row.x, x * column.y + y * row.y};
  }
  Point to_pixel(Point metres) const {
    return {origin.x + (metres.x * row.y - metres.y * row.x) / pixel_area(),
            origin.y + (metres.y * column.x - metres.x * column.y) / pixel_area()};
  }

  Point origin, column{}, row{};
};

constexpr int kQuarterSides = 64;  // a circle is then within 1e-4 of its radius

const std::vector<Point>& unit_circle() {
  static const std::vector<Point> circle = [] {
    std::vector<Point> points;
    for (int i = 0; i < 4 * kQuarterSides; ++i)
      points.push_back({std::cos(i * std::numbers::pi / 2 / kQuarterSides),
                        std::sin(i * std::numbers::pi / 2 / kQuarterSides)});
    return points;
  }();
  return circle;
}

std::vector<Run> pixels_within(double metres, OGRGeometry& part, const LocalPlane& plane,
                               const Rect& window) {
  if (wkbFlatten(part.getGeometryType()) == wkbPoint && metres > 0) {  // many times faster than GEOS
    const Point centre = plane.to_metres({part.toPoint()->getX(), part.toPoint()->getY()});
    PointGroups rings;
    for (const auto [x, y] : unit_circle())
      rings.points.push_back(plane.to_pixel({centre.x + metres * x, centre.y + metres * y}));
    rings.end_group();
    return fill_polygon(rings, window, 0);
  }
  const GdalErrors errors;
  PathEditor::edit(part, [&](std::span<Point> path) {
    for (Point& point : path) point = plane.to_metres(point);
  });
  const Geometry valid(part.MakeValid());
  const Geometry buffered(
      valid ? OGRGeometryFactory::forceToMultiPolygon(valid->Buffer(metres, kQuarterSides)) : nullptr);
  errors.require(buffered != nullptr, "Cannot make a buffer");
  if (buffered->IsEmpty()) return {};
  PathEditor::edit(*buffered, [&](std::span<Point> path) {
    for (Point& point : path) point = plane.to_pixel(point);
  });
  std::vector<Run> runs;
  for (OGRPolygon* polygon : *buffered->toMultiPolygon())
    std::ranges::copy(pixels_of(*polygon, window, 0), std::back_inserter(runs));
  return runs;
}

OGREnvelope box_around(const Rect& rect, double margin) {
  OGREnvelope box;
  box.Merge(rect.x - margin, rect.y - margin), box.Merge(rect.right() + margin, rect.bottom() + margin);
  return box;
}

}  // namespace

double length_in_pixels(double metres, const Ground& ground, const Rect& image) {
  const double side = LocalPlane(ground, {image.cols / 2.0, image.rows / 2.0}).least_side();
  return side > 0 ? metres / side : 0;
}

// Where one plane would be off by a tenth of a pixel, each half of the window gets its own.
std::vector<Run> pixels_within(double metres, OGRGeometry& part, const Ground& ground, const Rect& window) {
  OGREnvelope box = envelope_of(part);
  const auto middle = [](double low, double high, int first, int end) {
    return (std::clamp<double>(low, first, end) + std::clamp<double>(high, first, end)) / 2;
  };
  const LocalPlane plane(ground, {middle(box.MinX, box.MaxX, window.x, window.right()),
                                  middle(box.MinY, box.MaxY, window.y, window.bottom())});
  if (!std::isnormal(plane.pixel_area())) return {};
  box.Intersect(box_around(window, 0));
  const double reach = std::abs(metres) / plane.least_side(), across = box.MaxX - box.MinX,
               up = box.MaxY - box.MinY;
  if (!(greater(across, up) > 16 && reach * plane.distortion(ground, box) > 0.1))
    return pixels_within(metres, part, plane, window);

  Rect first = window, second = window;
  if (across > up) second.x = int(plane.origin.x), second.cols -= first.cols = second.x - first.x;
  if (across <= up) second.y = int(plane.origin.y), second.rows -= first.rows = second.y - first.y;
  std::vector<Run> runs;
  for (const Rect& half : {first, second}) {
    if (const auto piece = clipped(part, box_around(half, 2 * reach)); piece && !piece->IsEmpty())
      std::ranges::copy(pixels_within(metres, *piece, ground, half), std::back_inserter(runs));
  }
  return runs;
}

}  // namespace nephos
