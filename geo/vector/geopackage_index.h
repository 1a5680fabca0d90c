// A GeoPackage layer's spatial index, packed in one go. Row by row, SQLite would take longer over it than
// everything else together; GDAL packs it itself only from 3.8 on.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <ogrsf_frmts.h>

namespace nephos {

class GeoPackageIndex {
 public:
  static constexpr bool kNeeded = GDAL_VERSION_NUM < GDAL_COMPUTE_VERSION(3, 8, 0);

  struct Entry {
    int64_t id;  // of a feature, or of a node
    float west, east, south, north;
  };

  // Sets aside the index of a layer that has its fields and no feature yet.
  GeoPackageIndex(GDALDataset& dataset, OGRLayer& layer);

  void add(const OGRFeature& written);
  // Once GDAL has closed the file. Errors call it `name`.
  void build(const std::string& name);

 private:
  std::string path_, table_;
  std::vector<std::string> definition_;  // statements that bring back the empty index and its triggers
  std::vector<Entry> features_;
};

}  // namespace nephos
