// Writes hulls with their measures, a layer for each type of geometry.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <ogrsf_frmts.h>

#include "core/hull/measures.h"
#include "geo/output/staged_file.h"
#include "geo/vector/geopackage_rows.h"

namespace nephos {

// Refuses a file that hulls in this CRS cannot go to.
void require_place_for_hulls(const std::string& path, const std::string& crs);

class HullWriter {
 public:
  struct Column {
    std::string name;
    OGRFieldType type;
  };
  struct Row {
    std::vector<std::optional<std::string>> labels;  // one for each column
    int64_t count = 0;
    std::optional<double> area;  // of what the hull encloses, where that has one
    Measures measures{};
  };

  HullWriter(const std::string& path, const std::string& crs, std::vector<Column> columns);
  ~HullWriter();

  void write(std::span<const Point> hull, const Row& row);
  // Returns how many hulls there are.
  size_t commit(const std::vector<std::string>& inputs);

 private:
  enum Kind { kPoint, kLine, kPolygon };
  struct Table {
    OGRLayer* layer = nullptr;
    OGRFeatureUniquePtr feature;  // reused for every row
  };

  Table& table(Kind kind);
  void close();
  void close_rows();

  std::string path_;
  GDALDriver* driver_;
  StagedFile staged_;
  OGRSpatialReference crs_;
  std::vector<Column> columns_;
  std::vector<GDALDatasetUniquePtr> datasets_;  // several for formats that hold one layer a file
  std::array<Table, 3> tables_;
  std::optional<Database> geopackage_;  // in a transaction, except while GDAL writes
  std::array<std::optional<GeoPackageRows>, 3> rows_;
  size_t count_ = 0;
};

}  // namespace nephos
