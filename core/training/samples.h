// Draws training pixels from labelled areas: as many for each class, and spread over all its areas.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "core/runs.h"

namespace nephos {

// The valid labelled pixels of one image.
struct LabelledPixels {
  std::vector<Run> areas;   // ascending in y, then x
  std::vector<Run> points;  // of one pixel each, ascending in y

  // Nothing where the pixel is unlabelled.
  std::optional<int> code_at(int x, int y) const;
};

// Holds an image's labelled runs in bounded memory. Of a class with too many, as in a noisy raster, it keeps
// those in a random share of the image's cells. Which those are does not depend on the order of the runs.
class RunSampler {
 public:
  void add(const Run& run);
  // Ascending in y, then x.
  std::vector<Run> runs() const;

 private:
  struct Kept {
    std::vector<Run> runs;
    uint64_t limit = UINT64_MAX;  // of a cell's hash
  };
  void thin(Kept& kept) const;

  std::map<int, Kept> by_class_;
};

struct ImagePixel {
  int image, x, y;
};

struct Sample {
  int image, x, y;
  int code;
  int place;          // the connected area or the point that it lies in, numbered across the images
  int group;          // what is held out with it: its place, or its whole scene
  float width, area;  // the width and the pixels of that area; 0 for a point
  std::optional<ImagePixel> twin = {};  // the same ground in an earlier image that overlaps its own

  ImagePixel ground() const { return twin.value_or(ImagePixel{image, x, y}); }
};

std::vector<ImagePixel> pixels_of(const std::vector<Sample>& samples);

// Gives one number to places of one class that are the same ground in different images.
void merge_twin_places(std::vector<Sample>& samples);

// By ascending class. A class with at most `per_class` pixels gives them all. Otherwise an area's share grows
// with the square root of its size, since one large area says less than the same pixels in many places.
std::vector<Sample> draw_samples(const std::vector<LabelledPixels>& images, int per_class, uint64_t seed);

}  // namespace nephos
