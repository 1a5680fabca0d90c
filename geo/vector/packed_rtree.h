// Fills an SQLite R-tree a thousand nodes at a time. Row by row, SQLite would take longer over it than over
// everything else.
#pragma once

#include <vector>

#include "geo/vector/database.h"

namespace nephos {

class PackedRtree {
 public:
  struct Entry {
    int64_t id;  // of a feature, or of a node
    float west, east, south, north;
  };

  // The tree is empty.
  PackedRtree(const Database& database, const std::string& table);

  void add(const Entry& entry, size_t height = 0);
  void finish();

 private:
  void write_nodes(size_t height, bool root);

  const Database& database_;
  std::string table_;
  size_t node_bytes_, capacity_;
  int64_t last_node_ = 1;                    // which is the root
  std::vector<std::vector<Entry>> waiting_;  // by height
};

}  // namespace nephos
