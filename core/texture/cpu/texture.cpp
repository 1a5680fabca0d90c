#include "core/texture/cpu/texture.h"

#include <algorithm>

#include "core/texture/cpu/formula_rows.h"

namespace nephos::cpu {

void Texture::load(const Block& block, const Grid& grid) {
  block_ = &block;
  grid_ = grid;
  const Recipe& recipe = plan_.recipe;
  for (const int band : recipe.textured_bands()) {
    LevelPlane& plane = planes_[band];
    plane.fill(block, band, recipe.quantiser(band), grid.extent().padded(recipe.reach()));
    bool slides = false;
    for (const FeatureGroup& group : plan_.groups) {
      for (const PairWindow& window : group.directions) {
        for (const HistogramSums& sums : group.histograms)
          slides |= group.band == band && !by_columns(sums, window);
      }
    }
    if (slides) plane.transpose();
  }
}

std::vector<Rect> Texture::tiles(int threads, size_t max_samples) const {
  // A tile pays for its first windows in full, so it should be several windows wide and high.
  const Radius reach = plan_.recipe.reach();
  int cols = round_up(divide_up(greater(512, 8 * reach.x), grid_.step), 16);
  int rows = round_up(divide_up(std::clamp(6 * reach.y, 32, 256), grid_.step), kBandRows);
  const auto count = [&] { return size_t(divide_up(grid_.cols, cols)) * divide_up(grid_.rows, rows); };
  const size_t wanted = threads == 1 ? 1 : 8 * size_t(threads);  // enough to even out the threads' work
  while (rows > kBandRows && (count() < wanted || size_t(cols) * rows > max_samples)) {
    rows = round_up(rows / 2, kBandRows);
  }
  while (cols > 256 && size_t(cols) * rows > max_samples) cols = round_up(cols / 2, 16);
  cols = round_up(divide_up(grid_.cols, divide_up(grid_.cols, cols)), 16);
  return Rect{0, 0, grid_.cols, grid_.rows}.tiles(cols, rows);
}

void Texture::extract(const Rect& tile, Planes out, TextureScratch& scratch) const {
  const Grid grid = grid_.part(tile);
  for (const FeatureGroup& group : plan_.groups) run(group, grid, out, scratch);
  for (const Plan::Pixel& pixel : plan_.pixels) {
    block_->visit(pixel.band, [&](const auto view) {
      for (int y = 0; y < grid.rows; ++y) {
        float* row = out.row(pixel.plane, y);
        for (int x = 0; x < grid.cols; ++x) {
          row[x] = pixel_feature(view(grid.x + x * grid.step, grid.y + y * grid.step));
        }
      }
    });
  }
}

void Texture::run(const FeatureGroup& group, const Grid& grid, Planes out, TextureScratch& scratch) const {
  const LevelPlane& plane = planes_.at(group.band);
  const int levels = plan_.recipe.levels, directions = int(group.directions.size());
  const size_t outputs = group.outputs.size();
  if (directions == 0) {
    for (const FeatureGroup::Output& output : group.outputs) {
      for (int y = 0; y < grid.rows; ++y) std::fill_n(out.row(output.plane, y), grid.cols, NAN);
    }
    return;
  }

  // An odd number of cache lines, so that rows do not compete for cache sets.
  const size_t pitch = round_up(grid.cols, 16) + 8, term_pitch = round_up(grid.extent().cols, 16) + 8;
  scratch.zeros.resize(pitch);
  scratch.terms.resize(kTermCount * term_pitch);
  scratch.histogram_sums.resize(BandSums::size(pitch));
  scratch.totals.resize(greater(scratch.totals.size(), kBandRows * (outputs + 1) * pitch));
  const BandSums histogram_sums{scratch.histogram_sums.data(), pitch};

  // Adds one direction to a row's totals, and after the last stores the row's features.
  const auto add_row = [&](int direction, int y) {
    const int lane = y % kBandRows;
    scratch.boxes[direction].next_row(scratch.terms.data(), term_pitch);
    if (group.of_runs) scratch.runs[direction].next_row(histogram_sums);
    SumRows sums{};
    for (int sum = 0; sum < kSumCount; ++sum) {
      sums[sum] = sum < kTermCount ? &scratch.terms[sum * term_pitch] : histogram_sums.row(sum, lane);
    }
    const auto add = [&](Formula formula, size_t slot) {
      double* total = &scratch.totals[directions == 1 ? lesser<size_t>(slot, 1) * pitch
                                                      : (lane * (outputs + 1) + slot) * pitch];
      add_formula(formula, sums, levels, grid.cols, direction == 0 ? scratch.zeros.data() : total, total);
      return total;
    };
    const bool last = direction == directions - 1;
    double* weights = add(Formula::kCount, 0);
    if (last)
      weigh_directions(weights, plane.right_from(grid.x, grid.y + y * grid.step), grid.step, grid.cols);
    for (size_t i = 0; i < outputs; ++i) {
      const double* total = add(group.outputs[i].formula, i + 1);
      if (last) store_features(total, weights, grid.cols, out.row(group.outputs[i].plane, y));
    }
  };

  for (int d = 0; d < directions; ++d) {
    scratch.boxes[d].start(plane, levels, group.directions[d], group.needs, grid);
    scratch.runs[d].start(plan_, plane, group.directions[d], grid);
  }
  scratch.columns.resize(greater(scratch.columns.size(), directions * group.histograms.size()));
  for (const Rect& band : Rect{0, 0, grid.cols, grid.rows}.tiles(grid.cols, kBandRows)) {
    auto columns = scratch.columns.begin();
    for (int d = 0; d < directions; ++d) {
      for (const HistogramSums& sums : group.histograms) {
        const HistogramJob job{plan_, plane, group.directions[d], sums, grid.part(band)};
        by_columns(sums, job.window) ? add_column_histograms(job, band.y > 0, *columns++, histogram_sums)
                                     : slide_histogram(job, scratch.histograms, histogram_sums);
      }
      for (int y = band.y; y < band.bottom(); ++y) add_row(d, y);
    }
  }
}

}  // namespace nephos::cpu
