// A class map that one thread reads while another is still making it.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <span>

#include "geo/scene/source.h"

namespace nephos {

// Each row is read once, whole. A read waits for its rows.
class PipedMap : public Source {
 public:
  // `memory` is for the rows that wait to be read. While a read lacks a row, parts are taken regardless,
  // since those before it may be holding that row up.
  PipedMap(const Rect& size, double nodata, size_t memory);

  // Parts may come in any order. It waits while the memory is full, and returns false if the map is closed.
  bool put(const Rect& part, std::span<const uint16_t> codes);
  // Ends all waiting: from now on reads fail, and parts are dropped.
  void close();

 private:
  struct Row {
    std::vector<uint16_t> codes;
    int filled = 0;
  };

  void read_bands(const std::vector<int>& numbers, Block& block) override;
  size_t bytes_of(const std::vector<int>& /*numbers*/) const override { return sizeof(uint16_t); }
  bool has_row(int y) const;

  const double nodata_;
  const size_t most_rows_;
  std::mutex mutex_;
  std::condition_variable changed_rows_;
  std::map<int, Row> rows_;
  int awaited_ = -1;  // the row that a read wants next
  bool closed_ = false;
};

}  // namespace nephos
