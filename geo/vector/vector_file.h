// Layers or a table on their way to the disk, in the format of the file's extension.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "geo/output/staged_file.h"
#include "geo/vector/geopackage_rows.h"

namespace nephos {

inline FieldValue finite_or_null(double value) {
  return std::isfinite(value) ? FieldValue(value) : FieldValue();
}

// By its extension: whether it is a table for a spreadsheet, in which geometries would be in the way.
bool is_spreadsheet(const std::string& path);

class VectorFile {
 public:
  struct Column {
    std::string name;
    OGRFieldType type;
    OGRFieldSubType subtype = OFSTNone;
  };

  // Refuses a file that layers of these names and this CRS cannot go to.
  static void require_place(const std::string& path, const std::vector<std::string>& layers,
                            const std::string& crs);

  // Starts the first of `layers`, which gets index 0. The others are those that will be added.
  VectorFile(const std::string& path, const std::string& crs, const std::vector<std::string>& layers,
             OGRwkbGeometryType type, const std::vector<Column>& columns);
  ~VectorFile();

  // Returns its index. In a format of one layer it goes to sibling(suffix).
  size_t add_layer(const std::string& name, const char* suffix, OGRwkbGeometryType type,
                   const std::vector<Column>& columns);
  void write(const Wkb& geometry, std::span<const FieldValue> values, size_t layer = 0,
             std::optional<int64_t> id = {});
  // Metadata of the first layer, which only a GeoPackage keeps.
  void describe(const std::map<std::string, std::string>& items);
  // Finishes the file and checks that it is whole. It is then ready to be committed.
  const StagedFile& close();

  size_t rows() const { return rows_; }
  GDALDriver& driver() const { return *driver_; }
  bool holds_layers() const;
  std::filesystem::path sibling(const char* suffix) const;

 private:
  struct Table {
    OGRLayer* layer;
    OGRFeatureUniquePtr feature;  // reused for every row
    std::optional<GeoPackageRows> direct;
  };

  void close_datasets();

  std::string path_;
  GDALDriver* driver_;
  StagedFile staged_;
  OGRSpatialReference crs_;
  std::vector<std::string> files_;
  std::vector<GDALDatasetUniquePtr> datasets_;  // one for each file
  std::optional<Database> geopackage_;          // in a transaction, except while GDAL writes
  std::deque<Table> tables_;
  size_t rows_ = 0;
};

}  // namespace nephos
