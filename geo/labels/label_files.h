// The two kinds of label file, for read_labels().
#pragma once

#include <ogr_geometry.h>

#include "geo/gdal_support.h"
#include "geo/labels/labels.h"

namespace nephos {

struct Shape {
  std::unique_ptr<OGRGeometry> geometry;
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
  void require_pixel_coordinates(const Source& image) const;

  std::string crs_;
  OGREnvelope extent_;
};

class RasterLabels : public LabelFile {
 public:
  // Sets `names` to the raster's class names.
  RasterLabels(const std::string& path, std::map<int, std::string>& names);
  std::unique_ptr<Overlay> over(const Source& image) const override;
  std::string why_empty(const Source& image) const override;
};

}  // namespace nephos
