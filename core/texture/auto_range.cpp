#include "core/texture/auto_range.h"

#include <algorithm>

#include "core/random.h"

namespace nephos {

void RangeSampler::add(const Block& block, int band, int image) {
  block.visit(band, [&](auto view) {
    const Rect rect = block.rect;
    uint64_t limit = limit_;
    for (int y = rect.y; y < rect.bottom(); ++y) {
      const uint64_t row = row_rank(image, y);
      for (int x = rect.x; x < rect.right(); ++x) {
        const uint64_t rank = pixel_rank(row, x);
        if (rank > limit) [[likely]]
          continue;
        if (const double value = view(x, y); !std::isnan(value)) keep({rank, value});
        limit = limit_;
      }
    }
  });
}

void RangeSampler::merge(const RangeSampler& other) {
  lower_limit(lesser(limit_, other.limit_));
  for (const Sample& sample : other.samples_) {
    if (sample.rank <= limit_) keep(sample);
  }
}

void RangeSampler::keep(Sample sample) {
  samples_.push_back(sample);
  while (samples_.size() > kCapacity) lower_limit(limit_ / 2);
}

void RangeSampler::lower_limit(uint64_t limit) {
  limit_ = limit;
  std::erase_if(samples_, [limit](const Sample& sample) { return sample.rank > limit; });
}

std::vector<double> RangeSampler::values() const {
  std::vector<double> all(samples_.size());
  std::ranges::transform(samples_, all.begin(), &Sample::value);
  return all;
}

std::optional<Range> RangeSampler::range() const {
  if (samples_.empty()) return std::nullopt;
  std::vector<Sample> lowest(samples_.size() / 1000 + 1), highest(lowest.size());
  std::ranges::partial_sort_copy(samples_, lowest, std::less(), &Sample::value, &Sample::value);
  std::ranges::partial_sort_copy(samples_, highest, std::greater(), &Sample::value, &Sample::value);
  const Range trimmed{lowest.back().value, highest.back().value};
  // In a nearly flat image the rare values are the texture.
  return trimmed.low < trimmed.high ? trimmed : Range{lowest.front().value, highest.front().value};
}

}  // namespace nephos
