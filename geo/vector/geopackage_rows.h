// Fills a GeoPackage layer that GDAL has made, faster than GDAL does: many rows to a statement, without
// triggers, and with a packed spatial index.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <ogrsf_frmts.h>

#include "geo/vector/geometries.h"
#include "geo/vector/packed_rtree.h"

namespace nephos {

// Null, or of the field's type.
using FieldValue = std::variant<std::monostate, int64_t, double, std::string, std::vector<uint8_t>>;

class GeoPackageRows {
 public:
  // `layer` has geometries, its fields, and no feature. `database` is its file, outside a transaction.
  GeoPackageRows(GDALDataset& dataset, OGRLayer& layer, const Database& database);

  // Rows are numbered from 1, unless all are given an id.
  void add(const Wkb& geometry, std::span<const FieldValue> values, std::optional<int64_t> id);
  // Once GDAL has closed the file.
  void finish();

 private:
  void bind_geometry(int parameter, const Wkb& geometry);
  void flush();

  const Database& database_;
  std::string layer_;
  std::vector<std::string> set_aside_;  // statements that bring back the triggers, and declare the index
  std::optional<PackedRtree> rtree_;
  int32_t srs_id_;
  Database::Statement insert_;
  std::vector<std::vector<uint8_t>> blobs_;  // of the rows that are bound
  size_t bound_ = 0;
  int64_t count_ = 0;
  OGREnvelope extent_;
};

}  // namespace nephos
