// The tables and the geometry's header are those of the GeoPackage Encoding Standard (OGC 12-128).
#include "geo/vector/geopackage_rows.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "geo/gdal_support.h"

namespace nephos {
namespace {

constexpr size_t kRowsTogether = 32;

float rounded_up(double value) {
  const auto near = float(value);
  return near < value ? std::nextafter(near, INFINITY) : near;
}

// Rows that are left unbound have no id, and are skipped.
std::string insert_statement(const std::string& layer, size_t fields) {
  std::string row = "(?, ?", rows;
  for (size_t field = 0; field < fields; ++field) row += ", ?";
  for (size_t i = 0; i < kRowsTogether; ++i) rows += text(i > 0 ? ", " : "", row, ")");
  return text("INSERT INTO ", layer, " SELECT * FROM (VALUES ", rows, ") WHERE column1 NOT NULL");
}

}  // namespace

GeoPackageRows::GeoPackageRows(GDALDataset& dataset, OGRLayer& layer, const Database& database)
    : database_(database),
      layer_(layer.GetName()),
      insert_(nullptr, sqlite3_finalize),
      blobs_(kRowsTogether) {
  layer.SyncToDisk();
  const std::string rtree = text("rtree_", layer_, "_", layer.GetGeometryColumn());
  const std::string make_rtree =
      first_column(dataset, text("SELECT sql FROM sqlite_master WHERE name = '", rtree, "'")).at(0);
  const std::string triggers =
      text("FROM sqlite_master WHERE type = 'trigger' AND tbl_name = '", layer_, "'");
  for (const std::string& query :
       {"SELECT sql " + triggers,
        text("SELECT printf('INSERT INTO gpkg_extensions VALUES (%Q, %Q, %Q, %Q, %Q)', table_name, "
             "column_name, extension_name, definition, scope) FROM gpkg_extensions "
             "WHERE extension_name = 'gpkg_rtree_index' AND table_name = '",
             layer_, "'")})
    std::ranges::copy(first_column(dataset, query), std::back_inserter(set_aside_));
  first_column(dataset,
               text("SELECT DisableSpatialIndex('", layer_, "', '", layer.GetGeometryColumn(), "')"));
  for (const std::string& name : first_column(dataset, "SELECT name " + triggers))
    database.run("DROP TRIGGER " + name);

  database.run(make_rtree);
  rtree_.emplace(database, rtree);

  srs_id_ = int32_t(
      database.run(text("SELECT srs_id FROM gpkg_geometry_columns WHERE table_name = '", layer_, "'")));
  insert_ = database.prepare(insert_statement(layer_, layer.GetLayerDefn()->GetFieldCount()));
}

void GeoPackageRows::add(const Wkb& geometry, std::span<const FieldValue> values, std::optional<int64_t> id) {
  const int64_t row = id.value_or(count_ + 1);
  ++count_;
  if (const Point low = geometry.low, high = geometry.high; !geometry.bytes.empty()) {
    extent_.Merge(low.x, low.y), extent_.Merge(high.x, high.y);
    rtree_->add({row, -rounded_up(-low.x), rounded_up(high.x), -rounded_up(-low.y), rounded_up(high.y)});
  }

  sqlite3_stmt* const insert = insert_.get();
  int parameter = int(bound_ * (values.size() + 2));
  sqlite3_bind_int64(insert, ++parameter, row);
  bind_geometry(++parameter, geometry);
  for (const FieldValue& value : values) {
    ++parameter;
    if (const auto* whole = std::get_if<int64_t>(&value)) sqlite3_bind_int64(insert, parameter, *whole);
    if (const auto* real = std::get_if<double>(&value)) sqlite3_bind_double(insert, parameter, *real);
    if (const auto* words = std::get_if<std::string>(&value))
      database_.check(sqlite3_bind_text(insert, parameter, words->c_str(), -1, SQLITE_TRANSIENT));
    if (const auto* bytes = std::get_if<std::vector<uint8_t>>(&value))
      database_.check(sqlite3_bind_blob64(insert, parameter, bytes->data(), bytes->size(), SQLITE_TRANSIENT));
  }
  if (++bound_ == kRowsTogether) flush();
}

void GeoPackageRows::bind_geometry(int parameter, const Wkb& geometry) {
  if (geometry.bytes.empty()) return;
  constexpr uint8_t kFlags = 2 | int(std::endian::native == std::endian::little);  // a box of x and y
  const struct {
    std::array<uint8_t, 4> start;
    int32_t srs_id;
    std::array<double, 4> box;
  } header{
      {'G', 'P', 0, kFlags}, srs_id_, {geometry.low.x, geometry.high.x, geometry.low.y, geometry.high.y}};
  std::vector<uint8_t>& blob = blobs_[bound_];
  blob.resize(sizeof header);
  std::memcpy(blob.data(), &header, sizeof header);
  blob.insert(blob.end(), geometry.bytes.begin(), geometry.bytes.end());
  database_.check(sqlite3_bind_blob64(insert_.get(), parameter, blob.data(), blob.size(), SQLITE_STATIC));
}

void GeoPackageRows::flush() {
  database_.run(insert_);
  sqlite3_clear_bindings(insert_.get());
  bound_ = 0;
}

void GeoPackageRows::finish() {
  flush();
  for (const std::string& statement : set_aside_) database_.run(statement);
  const std::string own = text(" WHERE table_name = '", layer_, "'");
  database_.run(text("UPDATE gpkg_ogr_contents SET feature_count = ", count_, own));
  if (!extent_.IsInit()) return;
  const auto extent =
      database_.prepare("UPDATE gpkg_contents SET min_x = ?, min_y = ?, max_x = ?, max_y = ?" + own);
  for (int parameter = 0; const double side : {extent_.MinX, extent_.MinY, extent_.MaxX, extent_.MaxY})
    sqlite3_bind_double(extent.get(), ++parameter, side);
  database_.run(extent);
  rtree_->finish();
}

}  // namespace nephos
