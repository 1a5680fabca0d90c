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
      rtree_(text("rtree_", layer_, "_", layer.GetGeometryColumn())),
      insert_(nullptr, sqlite3_finalize),
      blobs_(kRowsTogether) {
  layer.SyncToDisk();
  const std::string triggers =
      text("FROM sqlite_master WHERE type = 'trigger' AND tbl_name = '", layer_, "'");
  for (const std::string& query :
       {text("SELECT sql FROM sqlite_master WHERE name = '", rtree_, "'"), "SELECT sql " + triggers,
        text("SELECT printf('INSERT INTO gpkg_extensions VALUES (%Q, %Q, %Q, %Q, %Q)', table_name, "
             "column_name, extension_name, definition, scope) FROM gpkg_extensions "
             "WHERE extension_name = 'gpkg_rtree_index' AND table_name = '",
             layer_, "'")})
    std::ranges::copy(first_column(dataset, query), std::back_inserter(set_aside_));
  first_column(dataset,
               text("SELECT DisableSpatialIndex('", layer_, "', '", layer.GetGeometryColumn(), "')"));
  for (const std::string& name : first_column(dataset, "SELECT name " + triggers))
    database.run("DROP TRIGGER " + name);

  const OGRFeatureDefn& definition = *layer.GetLayerDefn();
  for (int field = 0; field < definition.GetFieldCount(); ++field)
    types_.push_back(definition.GetFieldDefn(field)->GetType());
  srs_id_ = int32_t(
      database.run(text("SELECT srs_id FROM gpkg_geometry_columns WHERE table_name = '", layer_, "'")));
  insert_ = database.prepare(insert_statement(layer_, types_.size()));
}

void GeoPackageRows::add(const OGRFeature& feature) {
  OGREnvelope box;
  feature.GetGeometryRef()->getEnvelope(&box);
  extent_.Merge(box);
  entries_.push_back({int64_t(entries_.size()) + 1, -rounded_up(-box.MinX), rounded_up(box.MaxX),
                      -rounded_up(-box.MinY), rounded_up(box.MaxY)});

  sqlite3_stmt* const insert = insert_.get();
  int parameter = int(bound_ * (types_.size() + 2));
  sqlite3_bind_int64(insert, ++parameter, entries_.back().id);
  bind_geometry(++parameter, *feature.GetGeometryRef(), box);
  for (int field = 0; field < int(types_.size()); ++field) {
    ++parameter;
    if (!feature.IsFieldSetAndNotNullUnsafe(field)) continue;
    const OGRField& value = *feature.GetRawFieldRef(field);
    switch (types_[field]) {
      case OFTInteger: sqlite3_bind_int(insert, parameter, value.Integer); break;
      case OFTInteger64: sqlite3_bind_int64(insert, parameter, value.Integer64); break;
      case OFTReal: sqlite3_bind_double(insert, parameter, value.Real); break;
      default: database_.check(sqlite3_bind_text(insert, parameter, value.String, -1, SQLITE_TRANSIENT));
    }
  }
  if (++bound_ == kRowsTogether) flush();
}

void GeoPackageRows::bind_geometry(int parameter, const OGRGeometry& geometry, const OGREnvelope& box) {
  constexpr uint8_t kFlags = 2 | int(std::endian::native == std::endian::little);  // a box of x and y
  const struct {
    std::array<uint8_t, 4> start;
    int32_t srs_id;
    std::array<double, 4> box;
  } header{{'G', 'P', 0, kFlags}, srs_id_, {box.MinX, box.MaxX, box.MinY, box.MaxY}};
  std::vector<uint8_t>& blob = blobs_[bound_];
  blob.resize(sizeof header + geometry.WkbSize());
  std::memcpy(blob.data(), &header, sizeof header);
  geometry.exportToWkb(wkbNDR, &blob[sizeof header], wkbVariantIso);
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
  database_.run(text("UPDATE gpkg_ogr_contents SET feature_count = ", entries_.size(), own));
  if (entries_.empty()) return;
  const auto extent =
      database_.prepare("UPDATE gpkg_contents SET min_x = ?, min_y = ?, max_x = ?, max_y = ?" + own);
  for (int parameter = 0; const double side : {extent_.MinX, extent_.MinY, extent_.MaxX, extent_.MaxY})
    sqlite3_bind_double(extent.get(), ++parameter, side);
  database_.run(extent);
  pack_rtree(database_, rtree_, std::move(entries_));
}

}  // namespace nephos
