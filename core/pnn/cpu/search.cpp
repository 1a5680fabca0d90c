// Pixels go down a k-d tree of their coordinates, and the patterns are narrowed down on the way. The classes
// compete for each leaf. A pixel that the bounds leave in doubt is rechecked alone: against its contenders,
// then against every pattern, and at last in double precision.
#include "core/pnn/cpu/search.h"

#include <algorithm>
#include <cmath>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/pnn/cpu/search.cpp"
#include <hwy/foreach_target.h>

#include "core/pnn/cpu/leaf-inl.h"
#include "core/pnn/cpu/recheck-inl.h"
#include "core/pnn/cpu/split-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nephos::cpu::HWY_NAMESPACE {

class Search {
 public:
  Search(const PatternTables& tables, const SearchJob& job, SearchScratch& scratch)
      : evaluator_(tables, tables.network.demands(tables.network.needs_posteriors(job.out)), scratch),
        tables_(tables),
        network_(tables.network),
        job_(job),
        scratch_(scratch),
        demands_(network_.demands(network_.needs_posteriors(job.out))),
        point_(network_.dimensions),
        densities_(network_.classes) {
    const size_t rows = tables.every_pattern.table.rows() + Table::kBlock;
    scratch.gaps.resize(rows), scratch.distances.resize(rows), scratch.chosen.resize(rows);
  }

  void run() {
    clear_probabilities();
    const Rect whole{0, 0, job_.rect.cols, job_.rect.rows};
    if (job_.prune) {
      // In many dimensions a few splits bring pixels less close than being neighbours does.
      const auto [cols, rows] =
          network_.dimensions <= kFewDimensions ? std::pair(kPartCols, 64) : std::pair(32, 32);
      for (const Rect& part : whole.tiles(divide_up(whole.cols, divide_up(whole.cols, cols)), rows)) {
        if (load(part)) descend(scratch_.pixels, tables_.every_pattern, SIZE_MAX, 0);
      }
      return;
    }
    for (const Rect& part : whole.tiles(kWidth, 1)) {
      if (!load(part)) continue;
      evaluator_.evaluate_everything(scratch_.pixels);
      conclude(scratch_.pixels, tables_.every_pattern);
    }
  }

 private:
  static constexpr int kPartCols = 256;  // at most, of the pixels in one tree, which stay in the cache

  // Tabulates the pixels that can take the float32 path, and returns whether there are any. The others,
  // no-data among them, are dealt with here.
  bool load(const Rect& part) {
    Table& pixels = scratch_.pixels;
    part_ = part;
    first_output_ = job_.out_rect.index(job_.rect.x + part.x, job_.rect.y + part.y);
    pixels.reset(network_.dimensions + 1, round_up<size_t>(part.area(), kWidth));
    size_t count = 0;
    for (int y = part.y; y < part.bottom(); ++y) {
      float* const numbers = pixels.column(network_.dimensions) + count;
      const int first = (y - part.y) * kPartCols, cols = part.cols;
#pragma omp simd
      for (int x = 0; x < cols; ++x) numbers[x] = float(first + x);
      for (int d = 0; d < network_.dimensions; ++d) {
        const float *const features = job_.features.row(d, y) + part.x, limit = network_.max_coordinate;
        float* const coordinates = pixels.column(d) + count;
        const double centre = network_.centre[d], gain = network_.gain[d];
#pragma omp simd
        for (int x = 0; x < cols; ++x) {
          coordinates[x] = kernel_units(features[x], centre, gain);
          numbers[x] = std::abs(coordinates[x]) < limit ? numbers[x] : -1;
        }
      }
      int unusual = 0;
#pragma omp simd reduction(+ : unusual)
      for (int x = 0; x < cols; ++x) unusual += numbers[x] < 0;
      if (unusual == 0) {
        count += cols;
        continue;
      }
      for (size_t row = count, x = 0; x < size_t(cols); ++x)
        numbers[x] < 0 ? classify_exactly(first + int(x)) : pixels.copy_row(row + x, count++);
    }
    pixels.shorten(round_up<size_t>(count, kWidth));
    for (size_t row = count; row < pixels.rows(); ++row) {
      pixels.copy_row(count - 1, row);
      pixels.column(network_.dimensions)[row] = -1;
    }
    return count > 0;
  }

  // `list` was narrowed for `listed_for` pixels.
  void descend(const Table& pixels, const Shortlist& list, size_t listed_for, size_t depth) {
    if (pixels.rows() == kWidth) return search_leaf(pixels, list);
    if (depth == scratch_.depths.size()) scratch_.depths.emplace_back();
    auto& [halves, narrower] = scratch_.depths[depth];
    // Narrowing costs about as much as two leaves save by it.
    const bool narrows =
        pixels.rows() <= lesser<size_t>(4096, listed_for / 4) && pixels.rows() >= size_t{4} * kWidth;
    if (narrows) narrow(pixels, list, narrower);
    Splitter(pixels, scratch_.buckets).split(halves[0], halves[1]);
    for (const Table& half : halves)
      descend(half, narrows ? narrower : list, narrows ? pixels.rows() : listed_for, depth + 1);
  }

  // The margins are in bits, as measured best on real scenes. A leaf that they do not suit takes a wider
  // list.
  void narrow(const Table& pixels, const Shortlist& list, Shortlist& kept) const {
    const Gaps gaps(list, pixels, scratch_.gaps.data());
    const float level = greater(-expected_, gaps.nearest() * 1.001F);
    gaps.narrow(level + (demands_.posteriors ? 22 : 14) + network_.shape.crowding(), -level - 3.5F,
                demands_.posteriors, kept);
  }

  void search_leaf(const Table& leaf, const Shortlist& narrowest) {
    const Shortlist* list = &narrowest;
    while (!evaluator_.evaluate_what_matters(leaf, *list)) list = list->wider;
    // One outlier must not lengthen many shortlists.
    expected_ += greater(evaluator_.lowest_best() - expected_, -8 - std::abs(expected_) / 4) / 4;
    conclude(leaf, *list);
  }

  void conclude(const Table& leaf, const Shortlist& list) {
    const LeafEvaluator::Result result = evaluator_.result();
    const float* const numbers = leaf.column(network_.dimensions);
    for (size_t i = 0; i < kWidth; ++i) {
      const int pixel = int(numbers[i]);
      if (pixel < 0) continue;
      if (result.verdicts[i] == bounds::kInDoubt) {
        settle_doubt(leaf, list, i, result.tally(i));
        continue;
      }
      const size_t at = write(pixel, result.verdicts[i], result.winners[i], result.tally(i));
      if (!job_.out.probabilities) continue;
      for (const LeafEvaluator::Candidate& candidate : evaluator_.candidates())
        probabilities(candidate.segment.class_index)[at] = candidate.density->at[i] / result.total.at[i];
    }
  }

  void settle_doubt(const Table& leaf, const Shortlist& list, size_t row, bounds::Tally tally) {
    const int pixel = int(leaf.column(network_.dimensions)[row]);
    for (int d = 0; d < network_.dimensions; ++d) point_[d] = leaf.column(d)[row];
    const LeftOut left_out =
        demands_.posteriors ? list.left_out : evaluator_.find_contenders(tally, row, contenders_);
    if (settle(pixel, list, demands_.posteriors ? list.segments : contenders_, left_out)) return;
    if (!settle(pixel, tables_.every_pattern, tables_.every_pattern.segments, {})) classify_exactly(pixel);
  }

  // Rechecks the pixel at point_, and returns whether that proved its result.
  bool settle(int pixel, const Shortlist& list, std::span<const Shortlist::Segment> segments,
              LeftOut left_out) {
    const auto [tally, winner] =
        recheck(network_, point_, list, segments, left_out, scratch_.distances.data(), densities_.data());
    const bounds::Verdict verdict = bounds::judge(tally, demands_);
    if (verdict == bounds::kInDoubt) return false;
    const size_t at = write(pixel, verdict, winner, tally);
    for (size_t i = 0; job_.out.probabilities && i < segments.size(); ++i)
      probabilities(segments[i].class_index)[at] = densities_[i] / tally.total;
    return true;
  }

  // Returns the pixel's place in the output.
  HWY_INLINE size_t write(int pixel, bounds::Verdict verdict, int winner, bounds::Tally tally) const {
    const NetworkOutput& out = job_.out;
    const size_t at = output_index(pixel);
    out.labels[at] = verdict == bounds::kUnknown ? network_.rejection.code : network_.codes[winner];
    if (out.confidence) out.confidence[at] = tally.best / tally.total;
    if (out.tallies) out.tallies[at] = bounds::normalised(tally);
    return at;
  }

  void classify_exactly(int pixel) {
    for (int d = 0; d < network_.dimensions; ++d)
      point_[d] = job_.features.row(d, part_.y + pixel / kPartCols)[part_.x + pixel % kPartCols];
    network_.classify_exactly(point_, job_.out, output_index(pixel), job_.out_rect.area());
  }

  float* probabilities(int class_index) const {
    return job_.out.probabilities + class_index * job_.out_rect.area();
  }

  // A class that a leaf does not evaluate keeps this zero.
  void clear_probabilities() const {
    for (int c = 0; job_.out.probabilities && c < network_.classes; ++c) {
      for (int y = 0; y < job_.rect.rows; ++y)
        std::fill_n(probabilities(c) + job_.out_rect.index(job_.rect.x, job_.rect.y + y), job_.rect.cols, 0);
    }
  }

  HWY_INLINE size_t output_index(uint32_t pixel) const {
    return first_output_ + size_t(pixel / kPartCols) * job_.out_rect.cols + pixel % kPartCols;
  }

  LeafEvaluator evaluator_;
  const PatternTables& tables_;
  const Network& network_;
  const SearchJob& job_;
  SearchScratch& scratch_;
  const bounds::Demands demands_;
  Rect part_;  // of the job's rectangle, that is loaded; its pixels are numbered in rows of kPartCols
  size_t first_output_ = 0;
  float expected_ = 0;  // the lowest winning score in recent leaves
  std::vector<float> point_, densities_;
  std::vector<Shortlist::Segment> contenders_;
};

void search_tile(const PatternTables& tables, const SearchJob& job, SearchScratch& scratch) {
  Search(tables, job, scratch).run();
}

}  // namespace nephos::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nephos::cpu {

HWY_EXPORT(search_tile);

void search(const PatternTables& tables, const SearchJob& job, SearchScratch& scratch) {
  HWY_DYNAMIC_DISPATCH(search_tile)(tables, job, scratch);
}

}  // namespace nephos::cpu
#endif
