#include "core/training/pixel_sampler.h"

#include <algorithm>

#include "core/random.h"

namespace nephos {
namespace {

// Equal ranks are possible, and must not leave the order open.
auto order_of(const PixelSampler::Pixel& pixel) {
  return std::tuple(pixel.rank, pixel.at.image, pixel.at.y, pixel.at.x);
}

}  // namespace

void PixelSampler::add(const Block& block, const BandsRead& bands, int image, const Run& run) {
  std::vector<int> columns;
  const uint64_t row = row_rank(image, run.y), limit = limit_;
  for (int x = run.x; x < run.end; ++x) {
    if (pixel_rank(row, x) <= limit) columns.push_back(x);
  }
  if (columns.empty()) return;
  const size_t count = bands.numbers.size();
  std::vector<double> values(columns.size() * count);
  for (size_t b = 0; b < count; ++b) {
    block.visit(bands.numbers[b], [&](const auto view) {
      for (size_t i = 0; i < columns.size(); ++i) values[i * count + b] = view(columns[i], run.y);
    });
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    const auto own = std::span(values).subspan(i * count, count);
    if (std::ranges::count_if(own, [](double value) { return std::isnan(value); }) <= bands.may_lack)
      keep({pixel_rank(row, columns[i]), {image, columns[i], run.y}, {own.begin(), own.end()}});
  }
}

void PixelSampler::merge(const PixelSampler& other) {
  for (const Pixel& pixel : other.pixels_) keep(pixel);
}

void PixelSampler::keep(Pixel pixel) {
  if (pixel.rank > limit_) return;
  pixels_.push_back(std::move(pixel));
  if (pixels_.size() < 2 * capacity_) return;
  std::ranges::nth_element(pixels_, pixels_.begin() + ptrdiff_t(capacity_) - 1, {}, order_of);
  pixels_.resize(capacity_);
  limit_ = pixels_.back().rank;
}

std::vector<PixelSampler::Pixel> PixelSampler::pixels() const {
  std::vector<Pixel> lowest = pixels_;
  std::ranges::sort(lowest, {}, order_of);
  lowest.resize(lesser(lowest.size(), capacity_));
  return lowest;
}

}  // namespace nephos
