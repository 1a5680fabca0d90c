// Longitudes wrap, at 180° or at 0°, and meet at the poles. These functions lay places out so that a plane
// can stand for them. On a surface that is not geographic they do nothing.
#pragma once

#include <span>
#include <vector>

#include "core/hull/measures.h"

namespace nephos {

// The longitude of the same meridian that is nearest to `near`.
double longitude_near(double longitude, double near, const Surface& surface);

// Moves each point by whole turns to within half a turn of the one before.
void unwrap_path(std::span<Point> path, const Surface& surface);

// The same for the vertices of a shape, whose edges are straight as written unless the way across the seam is
// under 10°: a belt from 170° W to 170° E runs through Greenwich.
void unwrap_short_edges(std::span<Point> vertices, const Surface& surface);

// For a ring that winds round a pole: unwraps it, and closes it over that pole. Returns whether it did.
bool close_over_pole(std::vector<Point>& ring, const Surface& surface);

// From the west end to the east end of a line or polygon, which stays in one piece.
struct LongitudeSpan {
  double west, east;
};

// Moves the points west of the widest gap up by a turn, if that brings them all within half a turn and closer
// than before. No gap lies within a span.
void bridge_seam(std::span<Point> points, const Surface& surface, std::vector<LongitudeSpan> spans = {});

// The points that a hull needs besides these to hold the pole, if they surround one within 30°.
std::vector<Point> polar_cap(std::span<const Point> points, const Surface& surface);

}  // namespace nephos
