// The classes compete for one leaf's pixels. Only those that could win one are evaluated, and of those only
// the near patterns; close contests and posteriors take more. Compiled once for each target.
#if defined(NEPHOS_PNN_LEAF_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NEPHOS_PNN_LEAF_INL
#undef NEPHOS_PNN_LEAF_INL
#else
#define NEPHOS_PNN_LEAF_INL
#endif

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/pnn/cpu/densities-inl.h"
#include "core/pnn/cpu/shortlist-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nephos::cpu::HWY_NAMESPACE {

// How far beyond the lowest winning score to evaluate, so that the rest stays `goal` bits under that score.
// It is learnt from leaf to leaf, and only trades one cost for another: whatever is left out is bounded.
struct Margin {
  float goal, bits = goal + 4;

  float cut(float lowest) const { return bits - lowest; }
  void learn(float rest, float lowest) { bits += std::clamp(rest - lowest + goal, -1.F, 1.F) / 16; }
};

class LeafEvaluator {
 public:
  struct Candidate {
    Shortlist::Segment segment;
    float done;      // its patterns with a smaller gap are evaluated
    float rest;      // a bound on the score of the others
    Lanes* density;  // of those evaluated
  };

  struct Result {
    Lanes best, total, rival, dropped, unit, error;  // as in a Tally, in the unit of Candidate::density
    std::array<int32_t, kWidth> winners;             // indices of classes
    std::array<bounds::Verdict, kWidth> verdicts;

    HWY_INLINE bounds::Tally tally(size_t i) const {
      return {best.at[i], total.at[i], rival.at[i], dropped.at[i], unit.at[i], error.at[i]};
    }
  };

  LeafEvaluator(const PatternTables& tables, bounds::Demands demands, SearchScratch& scratch)
      : densities_(tables, demands.posteriors, scratch.densities),
        tables_(tables),
        demands_(demands),
        scratch_(scratch),
        first_{demands.posteriors ? 7.F : 2.F},
        second_{demands.posteriors ? 11.F : 5.5F} {}

  void evaluate_everything(const Table& leaf) {
    densities_.start(leaf, 0);
    left_out_ = {};
    candidates_.clear();
    for (const Shortlist::Segment& segment : tables_.every_pattern.segments) {
      const int* const start = &tables_.network.class_start[segment.class_index];
      const std::span patterns(scratch_.chosen.data(), start[1] - start[0]);
      std::iota(patterns.begin(), patterns.end(), start[0]);
      candidates_.push_back({segment, Shortlist::kFar, bounds::kNothing, densities_.new_class()});
      densities_.add(*candidates_.back().density, patterns, false);
    }
  }

  // Returns false, part way, if the list has left out too much for these pixels.
  bool evaluate_what_matters(const Table& leaf, const Shortlist& list) {
    const Gaps gaps(list, leaf, scratch_.gaps.data());
    densities_.start(leaf, gaps.nearest());
    left_out_ = list.left_out;
    const float others = evaluate_possible_winners(gaps, list.segments);
    const float lowest = demands_.posteriors ? densities_.lowest_score(densities_.total()) : lowest_best_;
    if (list.wider &&
        (left_out_.trimmed > lowest - (demands_.posteriors ? 11 : 4) || left_out_.absent > lowest - kSureGap))
      return false;
    if (demands_.posteriors) {
      complete_posteriors(gaps, list, lowest);
    } else {
      left_out_.absent = greater(left_out_.absent, bounds::add_scores(others, left_out_.trimmed));
      if (candidates_.size() > 1) complete_contests(gaps);
    }
    return true;
  }

  // Roughly the least, over the pixels, of the winner's score.
  float lowest_best() const { return lowest_best_; }
  std::span<const Candidate> candidates() const { return candidates_; }

  Result result() const {
    Result result;  // NOLINT(*-member-init): filled below
    result.best = densities_.best(), result.total = densities_.total(), result.error = densities_.errors();
    for (size_t i = 0; i < kWidth; i += kLanes) {
      Vector winner = all(-1), strongest = all(0);
      for (const Candidate& candidate : candidates_) {
        const Mask wins =
            hn::And(load(candidate.density->at + i) == load(result.best.at + i), winner < all(0));
        winner = hn::IfThenElse(wins, all(float(candidate.segment.class_index)), winner);
        strongest = hn::Max(strongest, hn::IfThenZeroElse(wins, most(candidate, i)));
      }
      const Vector trimmed = densities_.density_above(left_out_.trimmed, i);
      hn::StoreU(hn::ConvertTo(IntTag(), winner), IntTag(), &result.winners[i]);
      store(hn::Max(strongest + trimmed, densities_.density_above(left_out_.absent, i)), result.rival.at + i);
      store(trimmed, result.dropped.at + i);
      store(densities_.unit(i), result.unit.at + i);
    }
    const bounds::Demands demands = demands_;
#pragma omp simd
    for (int i = 0; i < kWidth; ++i) result.verdicts[i] = bounds::judge(result.tally(i), demands);
    return result;
  }

  // For labels: lists the classes that could be one pixel's winner, and bounds what is not in those segments.
  LeftOut find_contenders(bounds::Tally tally, size_t pixel,
                          std::vector<Shortlist::Segment>& segments) const {
    LeftOut left_out = left_out_;
    segments.clear();
    for (const Candidate& candidate : candidates_) {
      const float density =
          candidate.density->at[pixel] + bounds::exp2_above(candidate.rest + tally.unit) + tally.dropped;
      const float score = bounds::log2_above(density) + tally.error;
      if (score < bounds::log2_above(tally.best) - tally.error - kSureGap) {
        left_out.absent = greater(left_out.absent, score - tally.unit);
      } else {
        segments.push_back(candidate.segment);
      }
    }
    return left_out;
  }

 private:
  static constexpr float kSureGap = 0.3F;  // bits between two scores that the rough bounds tell apart

  // Returns the highest bound of the other classes.
  float evaluate_possible_winners(const Gaps& gaps, std::span<const Shortlist::Segment> segments) {
    candidates_.clear();
    bounds_.resize(segments.size());
    for (size_t i = 0; i < segments.size(); ++i) bounds_[i] = gaps.score_from(segments[i], gaps.nearest());
    size_t next = likeliest();
    const float highest = bounds_[next], expected = lowest_best_ = highest - slack_;
    const auto evaluate = [&](size_t i) HWY_ATTR {
      // While a pixel's own class is still to come, the lowest score so far can be far too low.
      const float level = greater(lowest_best_, expected - 6);
      Candidate& candidate = candidates_.emplace_back(Candidate{segments[i], 0, 0, densities_.new_class()});
      extend(candidate, gaps, greater(first_.cut(level), gaps.nearest() * 1.001F));
      lowest_best_ = densities_.lowest_score(densities_.best());
      first_.learn(candidate.rest, level);
      bounds_[i] = bounds::kNothing;
    };
    const auto may_win = [&](size_t i) { return bounds_[i] > lowest_best_ - kSureGap; };

    // The likeliest few come first, which raises the lowest winning score early.
    do evaluate(next);
    while (may_win(next = likeliest()) && candidates_.size() < 6);
    if (may_win(next)) {
      for (size_t i = 0; i < segments.size(); ++i) {
        if (may_win(i)) evaluate(i);
      }
      next = likeliest();
    }
    slack_ += std::clamp(highest - lowest_best_ - slack_, -slack_, slack_ + 1) / 8;
    return bounds_[next];
  }

  HWY_INLINE size_t likeliest() const {
    size_t found = 0;
    float highest = bounds_[0];
    for (size_t i = 1; i < bounds_.size(); ++i)
      found = bounds_[i] > highest ? i : found, highest = greater(highest, bounds_[i]);
    return found;
  }

  // Evaluates further the classes that are close to another at some pixel.
  void complete_contests(const Gaps& gaps) {
    Lanes limits;  // what a class must be able to reach; infinite where only the winner can
    for (size_t i = 0; i < kWidth; i += kLanes) {
      const Vector limit = load(densities_.best().at + i) * all(0.995F);
      Vector count = all(0);
      for (const Candidate& candidate : candidates_)
        count = count + hn::IfThenElseZero(most(candidate, i) > limit, all(1));
      store(hn::IfThenElse(count > all(1), limit, all(INFINITY)), limits.at + i);
    }
    const float cut = second_.cut(lowest_best_);
    for (Candidate& candidate : candidates_) {
      bool contests = false;
      for (size_t i = 0; i < kWidth; i += kLanes)
        contests |= !hn::AllFalse(Tag(), most(candidate, i) > load(limits.at + i));
      if (!contests || candidate.done >= cut) continue;
      extend(candidate, gaps, cut);
      second_.learn(candidate.rest, lowest_best_);
    }
  }

  // Evaluates every class so far out that the rest, all together, moves no posterior much.
  void complete_posteriors(const Gaps& gaps, const Shortlist& list, float lowest) {
    const Shortlist::Segment everything{0, 0, list.rows()};
    float cut = greater(second_.cut(lowest), gaps.nearest()), rest = gaps.score_from(everything, cut);
    second_.learn(rest, lowest);
    for (int attempt = 0; attempt < 3 && rest > lowest - kPosteriorGap; ++attempt) {
      cut += 1.2F * (rest - lowest + kPosteriorGap) + 0.1F;
      rest = gaps.score_from(everything, cut);
    }
    left_out_.trimmed = bounds::add_scores(left_out_.trimmed, rest);
    for (size_t i = 0; i < list.segments.size(); ++i) {
      if (bounds_[i] > -cut) candidates_.push_back({list.segments[i], 0, bounds_[i], densities_.new_class()});
    }
    for (Candidate& candidate : candidates_) {
      if (candidate.done < cut) add_up_to(candidate, gaps, cut);
      candidate.rest = bounds::kNothing;
    }
  }
  static constexpr float kPosteriorGap = 10.7F;  // a little more than bounds::posteriors_are_close() needs

  // At least its density at the vector of pixels from `i`, as far as the list goes.
  HWY_INLINE Vector most(const Candidate& candidate, size_t i) const {
    return load(candidate.density->at + i) + densities_.density_above(candidate.rest, i);
  }

  HWY_INLINE void extend(Candidate& candidate, const Gaps& gaps, float cut) {
    candidate.rest = gaps.score_from(candidate.segment, cut);
    add_up_to(candidate, gaps, cut);
  }

  HWY_INLINE void add_up_to(Candidate& candidate, const Gaps& gaps, float cut) {
    const size_t count =
        gaps.copy_indices(candidate.segment, std::exchange(candidate.done, cut), cut, scratch_.chosen.data());
    densities_.add(*candidate.density, {scratch_.chosen.data(), count},
                   gaps.spread(cut) < LeafDensities::kSpread);
  }

  LeafDensities densities_;
  const PatternTables& tables_;
  const bounds::Demands demands_;
  SearchScratch& scratch_;
  Margin first_, second_;
  float slack_ = 4;  // by how much the highest bound exceeded the lowest winning score in recent leaves
  float lowest_best_ = 0;
  LeftOut left_out_;
  std::vector<float> bounds_;  // on the scores of the segments that are no candidates
  std::vector<Candidate> candidates_;
};

}  // namespace nephos::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
