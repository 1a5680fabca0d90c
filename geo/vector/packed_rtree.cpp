// The layout of a node and of the tables _node, _rowid and _parent is described at the top of SQLite's
// rtree.c.
#include "geo/vector/packed_rtree.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <utility>

#include "core/portable.h"

namespace nephos {
namespace {

using Entry = PackedRtree::Entry;

constexpr size_t kHeaderBytes = 4, kEntryBytes = 24, kNodesTogether = 1000;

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

}  // namespace

PackedRtree::PackedRtree(const Database& database, const std::string& table)
    : database_(database),
      table_(table),
      node_bytes_(database.run(text("SELECT length(data) FROM ", table, "_node"))),
      capacity_((node_bytes_ - kHeaderBytes) / kEntryBytes) {}

void PackedRtree::add(const Entry& entry, size_t height) {
  if (waiting_.size() == height) waiting_.emplace_back();
  if (waiting_[height].size() == capacity_ * kNodesTogether) write_nodes(height, false);
  waiting_[height].push_back(entry);
}

void PackedRtree::finish() {
  for (size_t height = 0; height < waiting_.size(); ++height)
    write_nodes(height, height + 1 == waiting_.size() && waiting_[height].size() <= capacity_);
}

// By sort-tile-recursive packing (Leutenegger, Lopez and Edgington, 1997).
void PackedRtree::write_nodes(size_t height, bool root) {
  std::vector<Entry> entries = std::exchange(waiting_[height], {});
  const size_t slice = capacity_ * size_t(std::ceil(std::sqrt(double(divide_up(entries.size(), capacity_)))));
  const auto part = [&](size_t first, size_t count) {
    return std::span(entries).subspan(first, lesser(count, entries.size() - first));
  };
  const int64_t first_id = entries.front().id;
  std::vector<int64_t> owners(entries.back().id - first_id + 1);  // ids ascend, with few gaps
  cut_into_slices(entries, slice);
  for (size_t first = 0; first < entries.size(); first += slice)
    std::ranges::sort(part(first, slice), {}, &Entry::south);

  const auto add_node = database_.prepare(text("REPLACE INTO ", table_, "_node VALUES (?, ?)"));
  for (size_t first = 0; first < entries.size(); first += capacity_) {
    Entry node{root ? 1 : ++last_node_, INFINITY, -INFINITY, INFINITY, -INFINITY};
    std::vector<uint8_t> data;
    append_big_endian(data, root ? height : 0, 2);
    append_big_endian(data, part(first, capacity_).size(), 2);
    for (const auto& [id, west, east, south, north] : part(first, capacity_)) {
      append_big_endian(data, id, 8);
      for (const float side : {west, east, south, north})
        append_big_endian(data, std::bit_cast<uint32_t>(side), 4);
      node = {node.id, lesser(node.west, west), greater(node.east, east), lesser(node.south, south),
              greater(node.north, north)};
      owners.at(id - first_id) = node.id;
    }
    data.resize(node_bytes_);
    sqlite3_bind_int64(add_node.get(), 1, node.id);
    sqlite3_bind_blob(add_node.get(), 2, data.data(), int(node_bytes_), SQLITE_STATIC);
    database_.run(add_node);
    if (!root) add(node, height + 1);
  }

  const auto add_owner =
      database_.prepare(text("INSERT INTO ", table_, height == 0 ? "_rowid" : "_parent", " VALUES (?, ?)"));
  for (size_t i = 0; i < owners.size(); ++i) {
    if (owners[i] == 0) continue;
    sqlite3_bind_int64(add_owner.get(), 1, first_id + int64_t(i));
    sqlite3_bind_int64(add_owner.get(), 2, owners[i]);
    database_.run(add_owner);
  }
}

}  // namespace nephos
