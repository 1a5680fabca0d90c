// Sizes in metres, on a plane or an ellipsoid.
#pragma once

#include <span>

#include "core/hull/orientation.h"

namespace nephos {

struct Surface {
  double unit = 1;  // metres in one unit of the coordinates; on an ellipsoid, radians
  double semi_major = 0, squared_eccentricity = 0;  // 0 for a plane

  bool geographic() const { return semi_major > 0; }
  // Metres in one unit of x and of y, at this y.
  Point stretch(double y) const;
  // A whole turn of longitude.
  double turn() const;
};

struct Measures {
  double area, perimeter;
  Point centroid;  // in the coordinates' units
  // Of the enclosing rectangle of least area. The orientation is that of its length, in degrees clockwise
  // from north, from 0 to under 180.
  double length, width, orientation;
};

// Edges are straight in the coordinates. On an ellipsoid the rectangle is found in a plane that touches it at
// the centroid, which is close for a hull of up to some hundred kilometres.
Measures measure(std::span<const Point> hull, const Surface& surface);

// Of any ring; positive if it is counter-clockwise.
double ring_area(std::span<const Point> ring, const Surface& surface);

// Moves the longitudes below 0 up by a turn, if that brings them all within half a turn and closer than
// before.
void bridge_date_line(std::span<Point> points, const Surface& surface);

}  // namespace nephos
