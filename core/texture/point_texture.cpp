#include "core/texture/point_texture.h"

#include <cmath>

namespace nephos {

void PointTexture::load(const Block& block, const Rect& rect) {
  block_ = &block;
  const Recipe& recipe = plan_.recipe;
  for (const int band : recipe.textured_bands()) {
    planes_[band].fill(block, band, recipe.quantiser(band), rect.padded(recipe.reach()));
  }
}

Sums PointTexture::sums_at(const FeatureGroup& group, const PairWindow& window, int x, int y,
                           PairCounts& pairs) const {
  const cpu::LevelPlane& plane = planes_.at(group.band);
  const Rect anchors{x + window.anchors.x, y + window.anchors.y, window.anchors.cols, window.anchors.rows};
  pairs.add_rows(plane.right_from(anchors.x, anchors.y),
                 plane.right_from(anchors.x + window.offset.dx, anchors.y + window.offset.dy), anchors.cols,
                 anchors.rows, plane.row_pitch());
  Sums sums = pairs.sums(pairs.take(), group.histograms, plan_.recipe.levels - 1, plan_.count_bits);
  if (group.of_runs) add_runs(plane, anchors, window.along, sums);
  return sums;
}

void PointTexture::add_runs(const cpu::LevelPlane& plane, const Rect& window, Offset along,
                            Sums& sums) const {
  const auto level_at = [&](int x, int y) {
    return window.contains(x, y) ? *plane.right_from(x, y) : kInvalidLevel;
  };
  RunCounts counts;
  RunStep total{};
  for (int y = window.y; y < window.bottom(); ++y) {
    for (int x = window.x; x < window.right(); ++x) {
      const Level level = level_at(x, y);
      if (level == kInvalidLevel || level_at(x - along.dx, y - along.dy) == level) continue;
      int length = 0;
      while (level_at(x + length * along.dx, y + length * along.dy) == level) {
        const RunStep& step = plan_.runs.steps[level * plan_.runs.pitch + ++length];
        for (int t = 0; t < kRunTerms; ++t) total.terms[t] += step.terms[t];
      }
      counts.add(level, length);
    }
  }
  for (int t = 0; t < kRunTerms; ++t) sums[kShort + t] = double(total.terms[t]) / kRunUnit;
  counts.store(sums.data());
}

void PointTexture::extract(int x, int y, float* features, Scratch& scratch) const {
  for (const Plan::Pixel& pixel : plan_.pixels) {
    block_->visit(pixel.band, [&](const auto view) { features[pixel.plane] = pixel_feature(view(x, y)); });
  }
  std::vector<double> totals;
  for (const FeatureGroup& group : plan_.groups) {
    totals.assign(group.outputs.size(), 0);
    int directions = 0;
    for (const PairWindow& window : group.directions) {
      const Sums sums = sums_at(group, window, x, y, scratch);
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
