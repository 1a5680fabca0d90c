// The layout of a node and of the tables _node, _rowid and _parent is described at the top of SQLite's
// rtree.c.
#include "geo/vector/packed_rtree.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

#include "core/parallel.h"
#include "core/portable.h"

namespace nephos {
namespace {

using Entry = RtreeEntry;

constexpr size_t kHeaderBytes = 4, kEntryBytes = 24;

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
  const size_t node_bytes = database.run(text("SELECT length(data) FROM ", table, "_node"));
  int64_t last_node = database.run(text("SELECT max(nodeno) FROM ", table, "_node"));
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

void pack_rtree(const Database& database, const std::string& table, std::vector<RtreeEntry> entries) {
  for (int height = 0; !entries.empty(); ++height)
    entries = write_level(database, table, std::move(entries), height);
}

}  // namespace nephos
