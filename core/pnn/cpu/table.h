// Rows of floats, stored column by column for vector loads.
#pragma once

#include <cstddef>
#include <new>

#include <hwy/aligned_allocator.h>

#include "core/portable.h"

namespace nephos::cpu {

class Table {
 public:
  static constexpr size_t kBlock = 16;  // rows in the widest vector

  // Makes room for a vector more than `rows`. The values are undefined.
  void reset(int columns, size_t rows) {
    columns_ = columns, rows_ = rows;
    pitch_ = ((rows / kBlock + 2) | 1) * kBlock;  // odd in cache lines, so that columns share no cache set
    if (columns * pitch_ <= capacity_) return;
    values_ = hwy::AllocateAligned<float>(capacity_ = columns * pitch_ * 5 / 4);
    if (!values_) throw std::bad_alloc();
  }
  void shorten(size_t rows) { rows_ = rows; }

  int columns() const { return columns_; }
  size_t rows() const { return rows_; }
  size_t pitch() const { return pitch_; }
  float* column(int index) { return values_.get() + index * pitch_; }
  const float* column(int index) const { return values_.get() + index * pitch_; }

  void copy_row(size_t from, size_t to) {
    for (int index = 0; index < columns_; ++index) column(index)[to] = column(index)[from];
  }

 private:
  hwy::AlignedFreeUniquePtr<float[]> values_;
  int columns_ = 0;
  size_t rows_ = 0, pitch_ = 0, capacity_ = 0;
};

}  // namespace nephos::cpu
