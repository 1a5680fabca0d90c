#include "geo/scene/piped_map.h"

#include <algorithm>

#include "core/text.h"

namespace nephos {

PipedMap::PipedMap(const Rect& size, double nodata, size_t memory)
    : nodata_(nodata), most_rows_(memory / (size.cols * sizeof(uint16_t))) {
  bounds = size;
  bands.resize(1);
  declares_fill_ = true;
}

bool PipedMap::has_row(int y) const { return rows_.contains(y) && rows_.at(y).filled == bounds.cols; }

bool PipedMap::put(const Rect& part, std::span<const uint16_t> codes) {
  std::unique_lock lock(mutex_);
  changed_rows_.wait(
      lock, [&] { return closed_ || rows_.size() <= most_rows_ || (awaited_ >= 0 && !has_row(awaited_)); });
  for (int y = part.y; !closed_ && y < part.bottom(); ++y) {
    Row& row = rows_[y];
    row.codes.resize(bounds.cols);
    std::copy_n(&codes[part.index(part.x, y)], part.cols, &row.codes[part.x]);
    row.filled += part.cols;
  }
  changed_rows_.notify_all();
  return !closed_;
}

void PipedMap::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  changed_rows_.notify_all();
}

void PipedMap::read_bands(const std::vector<int>& /*numbers*/, Block& block) {
  Band& band = block.bands[1];
  band.calibration.file_nodata = nodata_;
  uint16_t* to = band.resize<uint16_t>(block.rect.area());
  std::unique_lock lock(mutex_);
  for (awaited_ = block.rect.y; awaited_ < block.rect.bottom(); ++awaited_) {
    if (!has_row(awaited_)) changed_rows_.notify_all();
    changed_rows_.wait(lock, [&] { return closed_ || has_row(awaited_); });
    if (closed_) fail(name, " was not finished");
    to = std::ranges::copy(rows_.extract(awaited_).mapped().codes, to).out;
  }
  awaited_ = -1;
  changed_rows_.notify_all();
}

}  // namespace nephos
