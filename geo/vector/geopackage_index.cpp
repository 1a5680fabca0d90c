// The layout of a node and of the tables _node, _rowid and _parent is described at the top of SQLite's
// rtree.c.
#include "geo/vector/geopackage_index.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>
#include <span>

#include <sqlite3.h>

#include "core/parallel.h"
#include "core/portable.h"
#include "geo/gdal_support.h"

namespace nephos {
namespace {

using Entry = GeoPackageIndex::Entry;

constexpr size_t kHeaderBytes = 4, kEntryBytes = 24;

float rounded_up(double value) {
  const auto near = float(value);
  return near < value ? std::nextafter(near, INFINITY) : near;
}

class Database {
 public:
  using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

  Database(const std::string& path, std::string name) : name_(std::move(name)) {
    sqlite3* opened = nullptr;
    const int status =
        sqlite3_open_v2(path.c_str(), &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
    handle_.reset(opened);
    check(status);
  }

  Statement prepare(const std::string& sql) const {
    sqlite3_stmt* prepared = nullptr;
    check(sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &prepared, nullptr));
    return {prepared, sqlite3_finalize};
  }
  // Returns the first value of the result, if it has one.
  int64_t run(const Statement& statement) const {
    const int64_t value =
        sqlite3_step(statement.get()) == SQLITE_ROW ? sqlite3_column_int64(statement.get(), 0) : 0;
    check(sqlite3_reset(statement.get()));
    return value;
  }

 private:
  void check(int status) const {
    if (status != SQLITE_OK) fail("Cannot write ", name_, ": ", sqlite3_errmsg(handle_.get()));
  }

  std::string name_;
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> handle_{nullptr, sqlite3_close};
};

void append_big_endian(std::vector<uint8_t>& data, uint64_t value, int bytes) {
  for (int shift = 8 * (bytes - 1); shift >= 0; shift -= 8) data.push_back(uint8_t(value >> shift));
}

// From west to east, but in any order within a slice.
void cut_into_slices(std::span<Entry> entries, size_t slice) {
  if (entries.size() <= slice) return;
  const size_t half = divide_up(entries.size(), slice) / 2 * slice;
  std::ranges::nth_element(entries, entries.begin() + ptrdiff_t(half), {}, &Entry::west);
  cut_into_slices(entries.first(half), slice);
  cut_into_slices(entries.subspan(half), slice);
}

// Writes one level's nodes, by sort-tile-recursive packing (Leutenegger, Lopez and Edgington, 1997), and
// returns the entries for the level above. The root is node 1.
std::vector<Entry> write_level(const Database& database, const std::string& table, std::vector<Entry> entries,
                               int height) {
  const size_t node_bytes = database.run(database.prepare(text("SELECT length(data) FROM ", table, "_node")));
  int64_t last_node = database.run(database.prepare(text("SELECT max(nodeno) FROM ", table, "_node")));
  const size_t capacity = (node_bytes - kHeaderBytes) / kEntryBytes,
               nodes = divide_up(entries.size(), capacity);
  const size_t slice = capacity * size_t(std::ceil(std::sqrt(double(nodes))));
  const auto part = [&](size_t first, size_t count) {
    return std::span(entries).subspan(first, lesser(count, entries.size() - first));
  };
  // A level's ids are consecutive.
  const int64_t first_id = entries.front().id;
  cut_into_slices(entries, slice);
  parallel_for(divide_up(entries.size(), slice),
               [&](size_t i) { std::ranges::sort(part(i * slice, slice), {}, &Entry::south); });

  std::vector<Entry> above;
  std::vector<int64_t> owners(entries.size());
  const auto add_node = database.prepare(text("REPLACE INTO ", table, "_node VALUES (?, ?)"));
  for (size_t first = 0; first < entries.size(); first += capacity) {
    Entry node{nodes == 1 ? 1 : ++last_node, INFINITY, -INFINITY, INFINITY, -INFINITY};
    std::vector<uint8_t> data;
    append_big_endian(data, nodes == 1 ? height : 0, 2);
    append_big_endian(data, part(first, capacity).size(), 2);
    for (const auto& [id, west, east, south, north] : part(first, capacity)) {
      append_big_endian(data, id, 8);
      for (const float side : {west, east, south, north})
        append_big_endian(data, std::bit_cast<uint32_t>(side), 4);
      node = {node.id, lesser(node.west, west), greater(node.east, east), lesser(node.south, south),
              greater(node.north, north)};
      owners.at(id - first_id) = node.id;
    }
    data.resize(node_bytes);
    sqlite3_bind_int64(add_node.get(), 1, node.id);
    sqlite3_bind_blob(add_node.get(), 2, data.data(), int(node_bytes), SQLITE_STATIC);
    database.run(add_node);
    if (nodes > 1) above.push_back(node);
  }

  const auto add_owner =
      database.prepare(text("INSERT INTO ", table, height == 0 ? "_rowid" : "_parent", " VALUES (?, ?)"));
  for (size_t i = 0; i < owners.size(); ++i) {
    sqlite3_bind_int64(add_owner.get(), 1, first_id + int64_t(i));
    sqlite3_bind_int64(add_owner.get(), 2, owners[i]);
    database.run(add_owner);
  }
  return above;
}

}  // namespace

GeoPackageIndex::GeoPackageIndex(GDALDataset& dataset, OGRLayer& layer)
    : path_(dataset.GetDescription()),
      table_(text("rtree_", layer.GetName(), "_", layer.GetGeometryColumn())) {
  layer.SyncToDisk();
  definition_ =
      first_column(dataset, text("SELECT sql FROM sqlite_master WHERE name = '", table_,
                                 "' OR (type = 'trigger' AND name GLOB '", table_, "_*') ORDER BY type"));
  std::ranges::copy(
      first_column(dataset,
                   text("SELECT printf('INSERT INTO gpkg_extensions VALUES (%Q, %Q, %Q, %Q, %Q)', "
                        "table_name, column_name, extension_name, definition, scope) FROM gpkg_extensions "
                        "WHERE extension_name = 'gpkg_rtree_index' AND table_name = '",
                        layer.GetName(), "'")),
      std::back_inserter(definition_));
  first_column(dataset, text("SELECT DisableSpatialIndex('", layer.GetName(), "', '",
                             layer.GetGeometryColumn(), "')"));
}

void GeoPackageIndex::add(const OGRFeature& written) {
  OGREnvelope box;
  written.GetGeometryRef()->getEnvelope(&box);
  features_.push_back({written.GetFID(), -rounded_up(-box.MinX), rounded_up(box.MaxX), -rounded_up(-box.MinY),
                       rounded_up(box.MaxY)});
}

void GeoPackageIndex::build(const std::string& name) {
  const Database database(path_, name);
  for (const char* statement : {"PRAGMA journal_mode = OFF", "PRAGMA synchronous = OFF", "BEGIN"})
    database.run(database.prepare(statement));
  for (const std::string& statement : definition_) database.run(database.prepare(statement));
  std::vector<Entry> level = std::move(features_);
  for (int height = 0; !level.empty(); ++height)
    level = write_level(database, table_, std::move(level), height);
  database.run(database.prepare("COMMIT"));
}

}  // namespace nephos
