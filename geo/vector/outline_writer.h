// Writes hulls or regions with their measures. Hulls that are lines or points get layers of their own.
#pragma once

#include <array>

#include "core/hull/measures.h"
#include "geo/vector/vector_file.h"

namespace nephos {

class OutlineWriter {
 public:
  struct Row {
    std::vector<FieldValue> labels;  // one for each column
    int64_t count = 0;
    std::optional<double> area;  // of what the outline encloses, where that has one
    Measures measures{};
  };

  // The type is wkbPolygon for hulls, and wkbMultiPolygon for regions. `layers` are as for a VectorFile.
  OutlineWriter(const std::string& path, const std::string& crs, const std::vector<std::string>& layers,
                OGRwkbGeometryType type, std::vector<VectorFile::Column> columns);

  VectorFile& file() { return file_; }

  void write(const Wkb& outline, const Row& row);
  // Returns how many rows there are.
  size_t commit(const std::vector<std::string>& inputs);

 private:
  bool of_hulls_;
  std::vector<VectorFile::Column> columns_;
  VectorFile file_;
  std::array<size_t, 2> thin_layers_{};  // of points and of lines, or 0
  std::vector<FieldValue> values_;
};

}  // namespace nephos
