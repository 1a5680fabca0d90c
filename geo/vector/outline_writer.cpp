#include "geo/vector/outline_writer.h"

#include "geo/gdal_support.h"
#include "geo/output/replacing.h"

namespace nephos {
namespace {

namespace fs = std::filesystem;

constexpr std::array kSuffixes{"_points", "_lines"};

std::vector<VectorFile::Column> with_measures(std::vector<VectorFile::Column> columns) {
  columns.push_back({"count", OFTInteger64});
  for (const char* name : {"area", "hull_area", "perimeter", "solidity", "centroid_x", "centroid_y", "length",
                           "width", "orientation"})
    columns.push_back({name, OFTReal});
  return columns;
}

bool is_among(const fs::path& file, const std::vector<std::string>& others) {
  std::error_code ignored;
  return std::ranges::any_of(others,
                             [&](const std::string& other) { return fs::equivalent(file, other, ignored); });
}

}  // namespace

OutlineWriter::OutlineWriter(const std::string& path, const std::string& crs,
                             const std::vector<std::string>& layers, OGRwkbGeometryType type,
                             std::vector<VectorFile::Column> columns)
    : of_hulls_(type == wkbPolygon),
      columns_(with_measures(std::move(columns))),
      file_(path, crs, layers, type, columns_) {}

void OutlineWriter::write(const Wkb& outline, const Row& row) {
  size_t layer = 0;
  if (const OGRwkbGeometryType type = outline.type(); type == wkbPoint || type == wkbLineString) {
    const size_t thin = type == wkbPoint ? 0 : 1;
    if (thin_layers_[thin] == 0)
      thin_layers_[thin] = file_.add_layer(text("hulls", kSuffixes[thin]), kSuffixes[thin], type, columns_);
    layer = thin_layers_[thin];
  }
  values_.resize(columns_.size());
  auto next = std::ranges::copy(row.labels, values_.begin()).out;
  *next++ = row.count;
  const Measures& found = row.measures;
  const double area = row.area.value_or(NAN);
  for (const double value : {area, found.area, found.perimeter, area / found.area, found.centroid.x,
                             found.centroid.y, found.length, found.width, found.orientation})
    *next++ = finite_or_null(value);
  file_.write(outline, values_, layer);
}

size_t OutlineWriter::commit(const std::vector<std::string>& inputs) {
  commit_together({&file_.close()}, inputs);
  // Those of an earlier run would pass for part of this output.
  for (size_t thin = 0; of_hulls_ && !file_.holds_layers() && thin < kSuffixes.size(); ++thin) {
    const GdalErrors quiet;
    const fs::path file = file_.sibling(kSuffixes[thin]);
    if (thin_layers_[thin] == 0 && holds_hulls(file) && !is_among(file, inputs))
      file_.driver().Delete(file.c_str());
  }
  return file_.rows();
}

}  // namespace nephos
