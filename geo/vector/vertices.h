// A geometry as its hull needs it.
#pragma once

#include <optional>
#include <vector>

#include <ogr_geometry.h>

#include "core/hull/longitudes.h"

namespace nephos {

// Appends the vertices of the geometries that it visits, and adds up the area of their polygons.
class Vertices : public OGRDefaultConstGeometryVisitor {
 public:
  Vertices(std::vector<Point>& points, const Surface& surface) : points_(points), surface_(surface) {}

  using OGRDefaultConstGeometryVisitor::visit;
  void visit(const OGRPoint* point) override;
  void visit(const OGRLineString* line) override;
  void visit(const OGRPolygon* polygon) override;

  std::optional<double> area;
  std::vector<LongitudeSpan> spans;  // of the lines and rings, if they are in degrees

 private:
  void add(const std::vector<Point>& path);
  double area_of(const OGRGeometry& valid) const;

  std::vector<Point>& points_;
  const Surface& surface_;
};

}  // namespace nephos
