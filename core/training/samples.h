// Draws training pixels from labelled areas: as many for each class, and spread over all its areas.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "core/runs.h"

namespace nephos {

// The valid labelled pixels of one image.
struct LabelledPixels {
  std::vector<Run> areas;   // ascending in y, then x
  std::vector<Run> points;  // of one pixel each
};

struct Sample {
  int image, x, y;
  int code;
  int place;         // the connected area or the point that it lies in, numbered across the images
  int region;        // what is held out with it: its place, or its whole scene
  float room, area;  // the width and the pixels of that area; 0 for a point
};

std::map<int, double> pixels_by_class(const std::vector<LabelledPixels>& images);

// By ascending class. A class with at most `per_class` pixels gives them all. Otherwise an area's share grows
// with the square root of its size, since one large area says less than the same pixels in many places.
std::vector<Sample> draw_samples(const std::vector<LabelledPixels>& images, int per_class, uint64_t seed);

}  // namespace nephos
