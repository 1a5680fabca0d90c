// Fills a GeoPackage layer that GDAL has made, faster than GDAL does: many rows to a statement,
// without triggers, and with the spatial index packed at the end.
#pragma once

#include <string>
#include <vector>

#include <ogrsf_frmts.h>

#include "geo/vector/packed_rtree.h"

namespace nephos {

class GeoPackageRows {
 public:
  // `layer` has its fields, of numbers and text, and no feature. `database` is its file, outside a
  // transaction.
  GeoPackageRows(GDALDataset& dataset, OGRLayer& layer, const Database& database);

  // Its geometry is not empty, and has no Z or M.
  void add(const OGRFeature& feature);
  // Once GDAL has closed the file.
  void finish();

 private:
  void bind_geometry(int parameter, const OGRGeometry& geometry, const OGREnvelope& box);
  void flush();

  const Database& database_;
  std::string layer_, rtree_;
  std::vector<std::string> set_aside_;  // statements that bring back the empty index and the triggers
  std::vector<OGRFieldType> types_;
  int32_t srs_id_;
  Database::Statement insert_;
  std::vector<std::vector<uint8_t>> blobs_;  // of the rows that are bound
  size_t bound_ = 0;
  std::vector<RtreeEntry> entries_;
  OGREnvelope extent_;
};

}  // namespace nephos
