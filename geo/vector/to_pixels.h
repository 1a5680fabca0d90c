// Lays shapes of any CRS over an image.
#pragma once

#include <vector>

#include "geo/place/placement.h"
#include "geo/vector/ogr_geometries.h"

namespace nephos {

class ShapesToPixels {
 public:
  // Shapes without a CRS are taken to have the image's. `flip` is for an image without a georeference, which
  // QGIS shows below the x axis. Shapes up to `margin` pixels outside the image are kept too.
  ShapesToPixels(const Source& image, const std::string& crs, bool flip, double margin);

  // The points, lines and polygons of a shape that may lie in the image, in its pixel coordinates.
  std::vector<Geometry> operator()(const OGRGeometry& shape) const;

 private:
  void add_near(const OGRGeometry& part, std::vector<Geometry>& out) const;
  void add_placed(Geometry part, std::vector<Geometry>& out) const;

  Placement placement_;
  Surface surface_;  // of the shapes
  Reprojection to_image_crs_;
  OGREnvelope near_, own_;  // around the image, in the shapes' CRS and in its own
  bool flip_, bends_;
};

}  // namespace nephos
