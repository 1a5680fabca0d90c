// Fills an SQLite R-tree in one go. Row by row, SQLite would take longer over it than over everything else.
#pragma once

#include <vector>

#include "geo/vector/database.h"

namespace nephos {

struct RtreeEntry {
  int64_t id;  // of a feature, or of a node
  float west, east, south, north;
};

// The tree is empty, and the entries' ids are consecutive.
void pack_rtree(const Database& database, const std::string& table, std::vector<RtreeEntry> entries);

}  // namespace nephos
