// Small operations on OGR's geometries.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <ogr_geometry.h>

#include "core/hull/orientation.h"

namespace nephos {

using Geometry = std::unique_ptr<OGRGeometry>;

// Lets a function change the vertices of each point, line and ring.
class PathEditor : public OGRDefaultGeometryVisitor {
 public:
  using Edit = std::function<void(std::span<Point>)>;
  static void edit(OGRGeometry& geometry, Edit edit) {
    PathEditor editor(std::move(edit));
    geometry.accept(&editor);
  }

  using OGRDefaultGeometryVisitor::visit;
  void visit(OGRPoint* point) override {
    Point place{point->getX(), point->getY()};
    edit_({&place, 1});
    point->setX(place.x), point->setY(place.y);
  }
  void visit(OGRLineString* line) override { edit_curve(*line); }
  void visit(OGRLinearRing* ring) override { edit_curve(*ring); }

 private:
  explicit PathEditor(Edit edit) : edit_(std::move(edit)) {}
  void edit_curve(OGRSimpleCurve& curve) {
    std::vector<Point> path;
    for (int i = 0; i < curve.getNumPoints(); ++i) path.push_back({curve.getX(i), curve.getY(i)});
    edit_(path);
    for (size_t i = 0; i < path.size(); ++i) curve.setPoint(int(i), path[i].x, path[i].y);
  }

  Edit edit_;
};

inline OGREnvelope envelope_of(const OGRGeometry& geometry) {
  OGREnvelope box;
  geometry.getEnvelope(&box);
  return box;
}

template <class Use>
void for_each_part(const OGRGeometry& geometry, const Use& use) {
  if (geometry.IsEmpty()) return;
  if (!OGR_GT_IsSubClassOf(geometry.getGeometryType(), wkbGeometryCollection)) return use(geometry);
  for (const OGRGeometry* part : *geometry.toGeometryCollection()) for_each_part(*part, use);
}

// What lies in the box, or null if GEOS cannot tell.
inline Geometry clipped(const OGRGeometry& part, const OGREnvelope& box) {
  OGRLinearRing ring;
  for (const auto [x, y] : {Point{box.MinX, box.MinY},
                            {box.MaxX, box.MinY},
                            {box.MaxX, box.MaxY},
                            {box.MinX, box.MaxY},
                            {box.MinX, box.MinY}})
    ring.addPoint(x, y);
  OGRPolygon frame;
  frame.addRing(&ring);
  const Geometry valid(part.MakeValid());
  return Geometry(valid ? valid->Intersection(&frame) : nullptr);
}

}  // namespace nephos
