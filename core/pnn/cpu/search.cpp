// Pixels are ordered so that neighbours in the order are alike. The patterns are narrowed down for a batch
// of that order, then for a group, and the classes compete for each leaf. Pixels that the bounds leave in
// doubt are evaluated against every pattern, and those still in doubt in double precision.
#include "core/pnn/cpu/search.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/pnn/ordering.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/pnn/cpu/search.cpp"
#include <hwy/foreach_target.h>

#include "core/pnn/cpu/leaf-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nephos::cpu::HWY_NAMESPACE {

class Search {
 public:
  Search(const PatternTables& tables, const SearchJob& job, SearchScratch& scratch)
      : evaluator_(tables, tables.network.needs_posteriors(job.out), scratch),
        tables_(tables),
        network_(tables.network),
        job_(job),
        scratch_(scratch),
        posteriors_(network_.needs_posteriors(job.out)),
        ordering_(job.features, network_.gain, kWidth),
        features_(network_.dimensions),
        box_(size_t(2) * network_.dimensions) {
    const size_t leaves = kBatch / kWidth + 1;
    scratch.queries.resize(leaves * (network_.dimensions + 1));
    scratch.boxes.resize(leaves * box_.size());
    scratch.gaps.resize(network_.patterns + 2 * Shortlist::kBlock);
    scratch.chosen.resize(scratch.gaps.size());
    scratch.distances.resize(LeafEvaluator::kRun + kTogether);
    scratch.densities.resize(network_.classes);
  }

  void run() {
    clear_probabilities();
    const std::span<uint32_t> pixels = ordinary_pixels();
    if (job_.prune) {
      for (const auto batch : ordering_.cut(pixels, kBatch)) search_if_pruning_pays(batch);
    } else {
      evaluate_everything(pixels, Precision::kFast);
    }
    std::vector<uint32_t> doubts = std::exchange(doubts_, {});
    evaluate_everything(doubts, Precision::kFine);
    for (const uint32_t pixel : doubts_) classify_exactly(pixel);
  }

 private:
  static constexpr size_t kBatch = 2048, kGroup = 384;  // pixels, at most

  // The pixels that can take the float32 path. The others, no-data among them, are dealt with here.
  std::span<uint32_t> ordinary_pixels() {
    const size_t area = job_.rect.area();
    scratch_.pixels.assign(area, 1);
    uint32_t* const pixels = scratch_.pixels.data();
    for (int d = 0; d < network_.dimensions; ++d) {
      const float* plane = job_.features.row(d, 0);
      const double centre = network_.centre[d], gain = network_.gain[d];
      const float max_coordinate = network_.max_coordinate;
#pragma omp simd
      for (size_t i = 0; i < area; ++i)
        pixels[i] &= std::abs(kernel_units(plane[i], centre, gain)) < max_coordinate;
    }
    size_t count = 0;
    for (uint32_t i = 0; i < area; ++i) pixels[i] ? void(pixels[count++] = i) : classify_exactly(i);
    return {pixels, count};
  }

  // Where pruning saves less than it costs, it is tried only now and then.
  void search_if_pruning_pays(std::span<uint32_t> batch) {
    if (scratch_.unpruned_batches > 0) {
      --scratch_.unpruned_batches;
      return evaluate_everything(batch, Precision::kFast);
    }
    const size_t before = evaluator_.evaluated();
    search_batch(batch);
    const size_t all = divide_up<size_t>(batch.size(), kWidth) * network_.patterns;
    if (evaluator_.evaluated() - before > all * 3 / 4) scratch_.unpruned_batches = 7;
  }

  void search_batch(std::span<uint32_t> batch) {
    const auto groups = ordering_.cut(batch, kGroup);
    for (const auto group : groups) ordering_.sort(group);
    const size_t leaves = divide_up<size_t>(batch.size(), kWidth);
    for (size_t leaf = 0; leaf < leaves; ++leaf) {
      const Points points = gather(leaf_pixels(batch, leaf), leaf);
      for (ptrdiff_t d = 0; d < network_.dimensions; ++d) {
        leaf_box(leaf)[2 * d] = smallest(points.coordinates[d]);
        leaf_box(leaf)[2 * d + 1] = largest(points.coordinates[d]);
      }
    }

    auto& [for_batch, for_group] = scratch_.shortlists;
    narrow_to(0, leaves, tables_.every_pattern, evaluator_.margins().batch, for_batch);
    for (const auto group : groups) {
      const size_t first = (group.data() - batch.data()) / kWidth,
                   end = first + divide_up<size_t>(group.size(), kWidth);
      narrow_to(first, end, for_batch, evaluator_.margins().group, for_group);
      for (size_t leaf = first; leaf < end; ++leaf) {
        for (const Shortlist* list :
             std::array<const Shortlist*, 3>{&for_group, &for_batch, &tables_.every_pattern}) {
          evaluator_.start(leaf_points(leaf), Precision::kFast);
          if (evaluator_.evaluate_what_matters(*list, leaf_box(leaf))) break;
        }
        // One outlier must not lengthen the shortlists of many groups.
        expected_ += greater(evaluator_.lowest_best() - expected_, -8 - std::abs(expected_) / 4) / 4;
        conclude(leaf_pixels(batch, leaf));
      }
    }
  }

  void narrow_to(size_t first_leaf, size_t end_leaf, const Shortlist& wide, float margin, Shortlist& kept) {
    std::ranges::copy(leaf_box(first_leaf), box_.begin());
    for (size_t leaf = first_leaf + 1; leaf < end_leaf; ++leaf) {
      const std::span<const float> other = leaf_box(leaf);
      for (size_t i = 0; i < box_.size(); i += 2) {
        box_[i] = lesser(box_[i], other[i]);
        box_[i + 1] = greater(box_[i + 1], other[i + 1]);
      }
    }
    narrow(network_, wide, box_, expected_, margin, posteriors_, scratch_.gaps.data(), kept);
  }

  void evaluate_everything(std::span<const uint32_t> pixels, Precision precision) {
    for (size_t leaf = 0; leaf * kWidth < pixels.size(); ++leaf) {
      evaluator_.start(gather(leaf_pixels(pixels, leaf), 0), precision);
      evaluator_.evaluate_everything(tables_.every_pattern);
      conclude(leaf_pixels(pixels, leaf));
    }
  }

  // Writes the results that the evaluator has proven, and keeps the other pixels for later.
  void conclude(std::span<const uint32_t> pixels) {
    const LeafEvaluator::Result result = evaluator_.result();
    const NetworkOutput& out = job_.out;
    for (size_t i = 0; i < pixels.size(); ++i) {
      if (result.verdicts[i] == bounds::kInDoubt) {
        doubts_.push_back(pixels[i]);
        continue;
      }
      const size_t at = output_index(pixels[i]);
      out.labels[at] = result.verdicts[i] == bounds::kUnknown ? network_.rejection.code
                                                              : network_.codes[int(result.winner.at[i])];
      if (out.confidence) out.confidence[at] = result.best.at[i] / result.total.at[i];
      if (out.tallies) out.tallies[at] = result.tally(i);
      if (!out.probabilities) continue;
      for (const LeafEvaluator::Candidate& candidate : evaluator_.candidates()) {
        if (!candidate.density) continue;
        out.probabilities[candidate.segment.class_index * job_.out_rect.area() + at] =
            candidate.density->at[i] / result.total.at[i];
      }
    }
  }

  // Lanes without a pixel repeat the last.
  Points gather(std::span<const uint32_t> pixels, size_t leaf) {
    const Points points = leaf_points(leaf);
    std::array<uint32_t, kWidth> padded{};
    for (size_t i = 0; i < kWidth; ++i) padded[i] = pixels[lesser(i, pixels.size() - 1)];
    for (int d = 0; d < network_.dimensions; ++d) {
      const float* plane = job_.features.row(d, 0);
      const double centre = network_.centre[d], gain = network_.gain[d];
      for (size_t i = 0; i < kWidth; ++i)
        points.coordinates[d].at[i] = kernel_units(plane[padded[i]], centre, gain);
    }
    points.measure();
    return points;
  }

  void classify_exactly(uint32_t pixel) {
    for (int d = 0; d < network_.dimensions; ++d) features_[d] = job_.features.row(d, 0)[pixel];
    network_.classify_exactly(features_, job_.out, output_index(pixel), job_.out_rect.area());
  }

  // A class that a leaf does not evaluate keeps this zero.
  void clear_probabilities() const {
    for (int c = 0; job_.out.probabilities && c < network_.classes; ++c) {
      for (int y = 0; y < job_.rect.rows; ++y) {
        std::fill_n(job_.out.probabilities + c * job_.out_rect.area() + output_index(y * job_.rect.cols),
                    job_.rect.cols, 0);
      }
    }
  }

  size_t output_index(uint32_t pixel) const {
    const uint32_t cols = job_.rect.cols;
    return job_.out_rect.index(job_.rect.x + int(pixel % cols), job_.rect.y + int(pixel / cols));
  }
  static std::span<const uint32_t> leaf_pixels(std::span<const uint32_t> pixels, size_t leaf) {
    return pixels.subspan(leaf * kWidth, lesser<size_t>(kWidth, pixels.size() - leaf * kWidth));
  }
  Points leaf_points(size_t leaf) const {
    return {&scratch_.queries[leaf * (network_.dimensions + 1)], network_.dimensions};
  }
  std::span<float> leaf_box(size_t leaf) const { return {&scratch_.boxes[leaf * box_.size()], box_.size()}; }

  LeafEvaluator evaluator_;
  const PatternTables& tables_;
  const Network& network_;
  const SearchJob& job_;
  SearchScratch& scratch_;
  const bool posteriors_;
  Ordering ordering_;
  float expected_ = 0;  // the lowest winning score in recent leaves
  std::vector<uint32_t> doubts_;
  std::vector<float> features_, box_;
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
