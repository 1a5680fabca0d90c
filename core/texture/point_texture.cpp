#include "core/texture/point_texture.h"

#include <cmath>

namespace nephos {
namespace {

template <int kTerm = 0>
void add_terms(Pair pair, double count, double* sums) {
  sums[kTerm] += count * term<kTerm>(pair);
  if constexpr (kTerm + 1 < kTermCount) add_terms<kTerm + 1>(pair, count, sums);
}

}  // namespace

void SparseCounts::add_each(const uint32_t* bins, int count) {
  uint32_t* const counts = counts_.data();
  uint32_t* used = used_.data() + used_count_;
  for (int i = 0; i < count; ++i) {
    *used = bins[i];
    used += counts[bins[i]]++ == 0;
  }
  used_count_ = used - used_.data();
}

// Levels are counted from 1 here, so that an invalid one needs no branch.
PointTexture::Scratch::Scratch(int levels) : pairs(size_t(levels + 1) * (levels + 1)) {
  for (size_t h = 0; h < histograms.size(); ++h)
    histograms[h] = SparseCounts(bin_count(Histogram(h), levels));
}

void PointTexture::load(const Block& block, const Rect& rect) {
  block_ = &block;
  const Recipe& recipe = plan_.recipe;
  for (const int band : recipe.textured_bands()) {
    planes_[band].fill(block, band, recipe.ranges.at(band), recipe.levels, rect.padded(recipe.reach()));
  }
}

void PointTexture::count_pairs(const FeatureGroup& group, size_t direction, int x, int y,
                               SparseCounts& pairs) const {
  const cpu::LevelPlane& plane = planes_.at(group.band);
  const PairWindow& window = group.directions[direction];
  const int base = plan_.recipe.levels + 1, left = window.anchors.x, count = window.anchors.cols;
  std::array<uint32_t, 2 * kMaxRadius + 1> bins;  // NOLINT(*-member-init): filled before it is read
  // Where pairs far outnumber bins, plain increments are cheaper; four copies keep equal neighbours from
  // waiting.
  const size_t bin_count = size_t(base) * base;
  std::vector<uint32_t> copies(window.anchors.area() > 8 * bin_count ? 4 * bin_count : 0);
  for (int row = y + window.anchors.y; row < y + window.anchors.bottom(); ++row) {
    const Level* a = plane.right_from(x + left, row);
    const Level* b = plane.right_from(x + left + window.offset.dx, row + window.offset.dy);
    for (ptrdiff_t i = 0; i < count; ++i) bins[i] = int32_t(Level(a[i] + 1)) * Level(base) + Level(b[i] + 1);
    const int whole = copies.empty() ? 0 : count / 4 * 4;
    for (int i = 0; i < whole; i += 4) {
      for (int copy = 0; copy < 4; ++copy) ++copies[size_t(bins[i + copy]) * 4 + copy];
    }
    pairs.add_each(&bins[whole], count - whole);
  }
  for (size_t at = 0; at < copies.size(); ++at) {
    if (copies[at] > 0) pairs.add(at / 4, copies[at]);
  }
}

PointTexture::Sums PointTexture::drain_sums(const FeatureGroup& group, Scratch& scratch) const {
  const int levels = plan_.recipe.levels;
  Sums sums{};
  scratch.pairs.drain([&](uint32_t index, uint32_t count) {
    const auto a = Level(index / (levels + 1) - 1), b = Level(index % (levels + 1) - 1);
    if (a == kInvalidLevel || b == kInvalidLevel) return;
    add_terms(Pair::of(a, b, levels), count, sums.data());
    for (const HistogramSums& wanted : group.histograms) {
      SparseCounts& histogram = scratch.histograms[int(wanted.histogram)];
      histogram.add(bin(wanted.histogram, a, b, levels), count);
      if (entries_per_pair(wanted.histogram) == 2) histogram.add(bin(wanted.histogram, b, a, levels), count);
    }
  });

  for (const HistogramSums& wanted : group.histograms) {
    int64_t entries = 0, squares = 0, bits = 0, peak = 0;
    scratch.histograms[int(wanted.histogram)].drain([&](uint32_t index, int64_t count) {
      const int doubled = int(index) <= diagonal_bins(wanted.histogram, levels);
      entries += count;
      squares += count * count << doubled;
      bits += plan_.count_bits[count];
      peak = greater(peak, count << doubled);
    });
    if (wanted.squares != kNoSum) sums[wanted.squares] = double(squares);
    if (wanted.bits != kNoSum) sums[wanted.bits] = double(plan_.count_bits[entries] - bits) / kBitsUnit;
    if (wanted.peak != kNoSum) sums[wanted.peak] = double(peak);
  }
  return sums;
}

void PointTexture::extract(int x, int y, float* features, Scratch& scratch) const {
  for (const Plan::Pixel& pixel : plan_.pixels) {
    block_->visit(pixel.band, [&](const auto view) { features[pixel.plane] = pixel_feature(view(x, y)); });
  }
  std::vector<double> totals;
  for (const FeatureGroup& group : plan_.groups) {
    totals.assign(group.outputs.size(), 0);
    int directions = 0;
    for (size_t d = 0; d < group.directions.size(); ++d) {
      count_pairs(group, d, x, y, scratch.pairs);
      const Sums sums = drain_sums(group, scratch);
      if (sums[kPairs] == 0) continue;
      ++directions;
      for (size_t i = 0; i < totals.size(); ++i)
        totals[i] += evaluate(group.outputs[i].formula, sums, plan_.recipe.levels);
    }
    const double weight = direction_weight(directions, *planes_.at(group.band).right_from(x, y));
    for (size_t i = 0; i < totals.size(); ++i)
      features[group.outputs[i].plane] = weighted_feature(totals[i], weight);
  }
}

}  // namespace nephos
