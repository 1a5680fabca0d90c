// The two kinds of label file, for read_labels().
#pragma once

#include "geo/gdal_support.h"
#include "geo/labels/labels.h"
#include "geo/vector/shapes.h"

namespace nephos {

struct Shape {
  const OGRGeometry* geometry;
  std::string value;  // of the class field
  int code = 0;
};

class VectorLabels : public LabelFile {
 public:
  VectorLabels(GDALDataset& dataset, const std::string& field, const std::string& layer_name, const Log& log);
  std::unique_ptr<Overlay> over(const Source& image) const override;
  std::string why_empty(const Source& image) const override;

  std::vector<Shape> shapes;

 private:
  Shapes layer_;
};

class RasterLabels : public LabelFile {
 public:
  // Sets `names` to the raster's class names.
  RasterLabels(const std::string& path, std::map<int, std::string>& names);
  std::unique_ptr<Overlay> over(const Source& image) const override;
  std::string why_empty(const Source& image) const override;
};

}  // namespace nephos
