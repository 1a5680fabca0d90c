// Sizes in metres, on a plane, an ellipsoid or a map of one.
#pragma once

#include <functional>
#include <span>

#include "core/hull/hull.h"

namespace nephos {

// What small steps in the coordinates are on the ground, in metres, in a frame whose second axis is that of
// y.
struct GroundScale {
  double xx, xy, yy;

  Point of(Point step) const { return {xx * step.x, xy * step.x + yy * step.y}; }
  double area() const { return xx * yy; }
};

struct Surface {
  double unit = 1;  // metres in one unit of the coordinates; on an ellipsoid, radians
  double semi_major = 0, squared_eccentricity = 0;   // 0 for a plane or a map
  std::function<GroundScale(Point)> map_scale = {};  // of a map projection; NaN off the Earth

  bool geographic() const { return semi_major > 0; }
  // Metres in one unit of x and of y, at this y, without a map's distortion.
  Point stretch(double y) const;
  GroundScale scale(Point at) const;
  // A whole turn of longitude.
  double turn() const;
};

struct Measures {
  double area, perimeter;
  Point centroid;  // in the coordinates' units
  // Of the enclosing rectangle of least area. The orientation is that of its length, in degrees clockwise
  // from the y axis, from 0 to under 180.
  double length, width, orientation;
};

// Edges are straight in the coordinates. The rectangle is found in a plane that touches the Earth at
// the centroid, which is close for a hull of up to some hundred kilometres.
Measures measure(std::span<const Point> hull, const Surface& surface);

// Of rings with many short edges, such as a region's. Holes run against their shells.
double perimeter_of(const PointGroups& rings, const Surface& surface);
Point centroid_of(const PointGroups& rings);

// Of any ring; positive if it is counter-clockwise.
double ring_area(std::span<const Point> ring, const Surface& surface);

}  // namespace nephos
