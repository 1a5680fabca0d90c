// A layer's features in memory, and the pixels that they cover in an image.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <ogrsf_frmts.h>

#include "core/runs.h"
#include "geo/vector/to_pixels.h"

namespace nephos {

class Shapes {
 public:
  struct Feature {
    int64_t id;
    std::unique_ptr<OGRGeometry> geometry;  // null if it has none
    std::vector<std::string> values;        // of the fields asked for, trimmed; empty for null
  };

  // The first field must be there, unless its name is empty; the others count as null if they are not.
  Shapes(GDALDataset& dataset, const std::string& layer_name, const std::vector<std::string>& fields);

  // Refuses degrees for an image without a georeference.
  ShapesToPixels over(const Source& image, double margin = 0) const;
  // Where they are, and why that may be on no valid pixel of the image.
  std::string why_outside(const Source& image) const;

  std::string name;
  std::vector<std::string> files;
  std::vector<Feature> features;
  OGRFieldType first_type = OFTString;  // of the first field

 private:
  std::string crs_;
  OGREnvelope extent_;
};

// Of a part that ShapesToPixels gave: the pixels whose centres a polygon covers, those that a line crosses,
// or the one that a point lies in.
std::vector<Run> pixels_of(OGRGeometry& part, const Rect& image, int code);
// The pixel of some point inside a polygon, if that is in the image.
std::vector<Run> pixel_inside(OGRGeometry& polygon, const Rect& image, int code);

}  // namespace nephos
