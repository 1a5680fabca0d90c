#include "pipeline/zones/zones.h"

#include <deque>
#include <numbers>

#include "core/parallel.h"
#include "core/regions/scanline.h"
#include "geo/gdal_support.h"
#include "geo/place/ground.h"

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

template <class Move>
void move_vertices(OGRGeometry& geometry, Move move) {
  struct Mover : OGRDefaultGeometryVisitor {
    explicit Mover(Move with) : move(with) {}
    using OGRDefaultGeometryVisitor::visit;
    void visit(OGRPoint* point) override {
      const Point to = move(Point{point->getX(), point->getY()});
      point->setX(to.x), point->setY(to.y);
    }
    Move move;
  } mover(move);
  geometry.accept(&mover);
}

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

// `part` is in pixels.
std::vector<Run> pixels_within(double metres, OGRGeometry& part, const Ground& ground, const Rect& image) {
  OGREnvelope box;
  part.getEnvelope(&box);
  const LocalPlane plane(ground, {(box.MinX + box.MaxX) / 2, (box.MinY + box.MaxY) / 2});
  if (!std::isnormal(plane.pixel_area()) || (metres < 0 && part.getDimension() < 2)) return {};
  PointGroups rings;
  if (part.getDimension() == 0) {  // many times faster than GEOS
    for (const auto [x, y] : unit_circle()) rings.points.push_back(plane.to_pixel({metres * x, metres * y}));
    rings.end_group();
    return fill_polygon(rings, image, 0);
  }
  const GdalErrors errors;
  move_vertices(part, [&](Point pixel) { return plane.to_metres(pixel); });
  const std::unique_ptr<OGRGeometry> valid(part.MakeValid());
  const std::unique_ptr<OGRGeometry> buffered(
      valid ? OGRGeometryFactory::forceToMultiPolygon(valid->Buffer(metres, kQuarterSides)) : nullptr);
  errors.require(buffered != nullptr, "Cannot make a buffer");
  if (buffered->IsEmpty()) return {};
  for (const OGRPolygon* polygon : *buffered->toMultiPolygon()) {
    for (const OGRLinearRing* ring : *polygon) {
      for (const OGRPoint& point : *ring)
        rings.points.push_back(plane.to_pixel({point.getX(), point.getY()}));
      rings.end_group();
    }
  }
  return fill_polygon(rings, image, 0);
}

}  // namespace

std::vector<Zone> zones_of(const Shapes& shapes, const Source& image, double buffer) {
  std::optional<Ground> ground;
  double margin = 0;
  if (buffer != 0) {
    const LocalPlane middle(ground.emplace(image), {image.bounds.cols / 2.0, image.bounds.rows / 2.0});
    const double side =
        lesser(std::hypot(middle.column.x, middle.column.y), std::hypot(middle.row.x, middle.row.y));
    margin = buffer > 0 && side > 0 ? buffer / side : 0;
  }
  constexpr size_t kTogether = 2000;
  const size_t count = shapes.features.size(), tasks = divide_up(count, kTogether);
  std::deque<ShapesToPixels> placers;  // one for each thread
  while (placers.size() < lesser<size_t>(tasks, omp_get_max_threads()))
    placers.push_back(shapes.over(image, margin));
  std::vector<Zone> zones(count);
  parallel_for(placers.size(), [&](size_t own) {
    for (size_t i = count * own / placers.size(); i < count * (own + 1) / placers.size(); ++i) {
      if (!shapes.features[i].geometry) continue;
      std::vector<Run> runs;
      for (const auto& part : placers[own](*shapes.features[i].geometry)) {
        const std::vector<Run> more =
            ground ? pixels_within(buffer, *part, *ground, image.bounds) : pixels_of(*part, image.bounds, 0);
        runs.insert(runs.end(), more.begin(), more.end());
      }
      zones[i] = Zone(std::move(runs));
    }
  });
  return zones;
}

Zone whole_image(const Rect& bounds) {
  std::vector<Run> rows;
  for (int y = 0; y < bounds.rows; ++y) rows.push_back({y, 0, bounds.cols, 0});
  return Zone(std::move(rows));
}

}  // namespace nephos
