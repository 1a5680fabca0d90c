// Finished regions on the ground, with their measures, ready to write.
#pragma once

#include "core/hull/quickhull.h"
#include "core/regions/tracer.h"
#include "geo/place/ground.h"
#include "geo/vector/outline_writer.h"
#include "pipeline/regions/region_outlines.h"

namespace nephos {

class OutlineBatch {
 public:
  // For a polygon, the outline's runs and vertices ascend.
  void add(Outline& outline, const Ground& ground, const OutlineOptions& options);
  // Those before the measures.
  static std::vector<VectorFile::Column> columns(const OutlineOptions& options);
  // `more` appends a row's values for any further columns.
  void write(OutlineWriter& writer, const OutlineOptions& options, const std::map<int, std::string>& names,
             const std::function<void(size_t row, std::vector<FieldValue>&)>& more = {}) const;

  template <class Visit>
  void members(Visit visit) {
    visit(geometries_, rows_);
  }

 private:
  struct Row {
    int code;
    int64_t pixels;
    Totals totals;
    Measures measures;
  };

  void find_polygons(Outline& outline, const Ground& ground, const OutlineOptions::Polygons& options);

  Geometries geometries_;
  std::vector<Row> rows_;
  // Buffers.
  QuickHull quickhull_;
  Chains chains_;
  std::vector<Point> ring_;
  Tracer tracer_;
  Polygons polygons_;
};

}  // namespace nephos
