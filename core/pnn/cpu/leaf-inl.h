// The classes compete for one leaf's pixels. Each is evaluated from its nearest patterns outwards, only until
// the rest of them cannot change the result. Compiled once for each target.
#if defined(NEPHOS_PNN_LEAF_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NEPHOS_PNN_LEAF_INL
#undef NEPHOS_PNN_LEAF_INL
#else
#define NEPHOS_PNN_LEAF_INL
#endif

#include <algorithm>

#include "core/pnn/cpu/shortlist-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nephos::cpu::HWY_NAMESPACE {

// In bits below the lowest winning score, as measured best on real scenes. They only trade one cost for
// another, since whatever is left out is bounded.
struct Margins {
  float batch, group;           // of the shortlists
  float unlisted;               // what a leaf accepts to be missing from its shortlist
  std::array<float, 4> rounds;  // of evaluation; most pixels are decided after the first

  static Margins of(bool posteriors, bounds::Shape shape) {
    Margins margins = posteriors ? Margins{25, 20, 9, {16, 18, 21, 26}} : Margins{18, 12, 2, {6, 9, 12, 16}};
    margins.batch += shape.crowding(), margins.group += shape.crowding();
    for (float& round : margins.rounds) round += shape.crowding();
    return margins;
  }
};

class LeafEvaluator {
 public:
  struct Candidate {
    Shortlist::Segment segment;
    float done;      // its patterns with a smaller gap are evaluated
    float rest;      // a bound on the score of the others
    Lanes* density;  // of those evaluated, or null
  };

  struct Result {
    Lanes winner;                                    // a class index
    Lanes best, total, rival, dropped, unit, error;  // as in a Tally, in the unit of Candidate::density
    std::array<bounds::Verdict, kWidth> verdicts;

    HWY_INLINE bounds::Tally tally(size_t i) const {
      return {best.at[i], total.at[i], rival.at[i], dropped.at[i], unit.at[i], error.at[i]};
    }
  };

  LeafEvaluator(const PatternTables& tables, bool posteriors, SearchScratch& scratch)
      : tables_(tables),
        network_(tables.network),
        posteriors_(posteriors),
        margins_(Margins::of(posteriors, network_.shape)),
        scratch_(scratch) {}

  void start(const Points& points, Precision precision) {
    points_ = points;
    precision_ = precision;
    // The cheaper form, unless its rounding would leave many pixels in doubt.
    const float length = std::sqrt(largest(points.squared_length())),
                tolerated = posteriors_ ? 1.5e-3F : 5e-3F;
    const bool cheap = precision == Precision::kFast &&
                       bounds::distance_error(network_.shape, length, length, 6) < tolerated;
    form_ = cheap ? Form::kExpanded : Form::kDifferences;
    offset_ = cheap ? points.squared_length() : filled(0);
    shift_ = filled(bounds::kLargestShift);
    best_ = filled(0);
    candidates_.clear();
    evaluated_classes_ = 0;
  }

  void evaluate_everything(const Shortlist& list) {
    dropped_ = list.dropped;
    for (const auto& segment : list.segments) {
      candidates_.push_back({segment, Gaps::kFar, bounds::kNothing, nullptr});
      evaluate(candidates_.back(), {&list.patterns[segment.first], &list.patterns[segment.end]});
    }
  }

  // Returns false, part way, if the list has dropped too much for these pixels.
  bool evaluate_what_matters(const Shortlist& list, std::span<const float> box) {
    const Gaps gaps(list, box, scratch_.gaps.data());
    dropped_ = list.dropped;
    for (const auto& segment : list.segments) {
      const float nearest = gaps.smallest(segment), bias = network_.bias[segment.class_index];
      const float count = bounds::log2_above(float(segment.end - segment.first));
      candidates_.push_back({segment, nearest, count - nearest - bias, nullptr});
    }
    std::ranges::sort(candidates_, std::greater(), &Candidate::rest);

    for (size_t round = 0; round < margins_.rounds.size(); ++round) {
      // Together, the classes may leave out less than a thousandth of the density.
      const float tolerated = !posteriors_ ? INFINITY
                              : round == 0 ? 6e-4F / float(candidates_.size())
                                           : 1e-4F;
      bool extended = false;
      for (Candidate& candidate : candidates_) {
        if (evaluated_classes_ > 0 && !matters(candidate, tolerated)) continue;
        if (round == 0) {
          // Most classes were dismissed by their nearest pattern alone; the others are worth a closer bound.
          candidate.rest = gaps.score_from(candidate.segment, candidate.done) -
                           network_.bias[candidate.segment.class_index];
          if (evaluated_classes_ > 0 && !matters(candidate, tolerated)) continue;
        }
        const float level = evaluated_classes_ > 0 ? lowest_best() : candidate.rest - 2;
        extend(candidate, gaps,
               margins_.rounds[round] - level - network_.bias[candidate.segment.class_index]);
        extended = true;
      }
      if (dropped_ > lowest_best() - margins_.unlisted) return false;
      if (!extended) break;
    }
    return true;
  }

  // Roughly the least, over the pixels, of the winner's score.
  HWY_INLINE float lowest_best() const {
    Lanes scores;
#pragma omp simd
    for (int i = 0; i < kWidth; ++i)
      scores.at[i] = bounds::log2_above(best_.at[i]) - (shift_.at[i] + offset_.at[i]);
    return smallest(scores);
  }

  const Margins& margins() const { return margins_; }
  // Patterns, over all the leaves so far.
  size_t evaluated() const { return evaluated_; }
  std::span<const Candidate> candidates() const { return candidates_; }

  Result result() const {
    Result result;  // NOLINT(*-member-init): filled below
    result.best = best_;
    for (int v = 0; v < kVectors; ++v) {
      const Vector best = load(best_, v), unlisted = density_bound(dropped_, v);
      Vector winner = all(-1), strongest = all(0), total = all(0), rest = unlisted;
      for (const Candidate& candidate : candidates_) {
        const Vector density = candidate.density ? load(*candidate.density, v) : all(0),
                     more = density_bound(candidate.rest, v);
        const auto wins = hn::And(density == best, winner < all(0));
        winner = hn::IfThenElse(wins, all(float(candidate.segment.class_index)), winner);
        strongest = hn::Max(strongest, hn::IfThenZeroElse(wins, density + more));
        total = total + density;
        rest = rest + more;
      }
      store(winner, result.winner, v);
      store(total, result.total, v);
      store(strongest + unlisted, result.rival, v);
      store(rest, result.dropped, v);
    }

    const float arm = form_ == Form::kExpanded ? 1 : 0, kernel = kernel_error(precision_);
    const bounds::Shape shape = network_.shape;
    const bounds::Demands demands = network_.demands(posteriors_);
    const Lanes& squared_length = points_.squared_length();
#pragma omp simd
    for (int i = 0; i < kWidth; ++i) {
      const float length = std::sqrt(squared_length.at[i]), unit = shift_.at[i] + offset_.at[i];
      result.unit.at[i] = unit;
      result.error.at[i] = bounds::density_error(shape, length, arm * length, unit + 1, kernel);
      result.verdicts[i] = bounds::judge(result.tally(i), demands);
    }
    return result;
  }

  static constexpr size_t kRun = 4096 / kWidth;  // patterns whose distances are held at once

 private:
  // At least the density of a score, in each lane's unit.
  HWY_INLINE Vector density_bound(float score, int v) const {
    return exp2_above(hn::Min(all(score) + (load(shift_, v) + load(offset_, v)), all(100)));
  }

  // Whether the patterns not yet evaluated could change a pixel's winner, or add more than `tolerated` to it.
  HWY_INLINE bool matters(const Candidate& candidate, float tolerated) const {
    if (candidate.rest <= bounds::kNothing) return false;
    const Vector share = all(tolerated);
    bool any = false;
    for (int v = 0; v < kVectors; ++v) {
      const Vector best = load(best_, v), density = candidate.density ? load(*candidate.density, v) : all(0);
      const Vector rest = density_bound(candidate.rest, v);
      const auto could_win = hn::And(density<best, density + rest> best * all(0.99F));
      any |= !hn::AllFalse(Tag(), hn::Or(could_win, rest > best * share));
    }
    return any;
  }

  void extend(Candidate& candidate, const Gaps& gaps, float cut) {
    cut = lesser(greater(cut, candidate.done * 1.001F + 1), Gaps::kFar);
    const size_t count = gaps.copy(candidate.segment, candidate.done, cut, scratch_.chosen.data());
    candidate.done = cut;
    candidate.rest = gaps.score_from(candidate.segment, cut) - network_.bias[candidate.segment.class_index];
    evaluate(candidate, {scratch_.chosen.data(), count});
  }

  void evaluate(Candidate& candidate, std::span<const uint32_t> patterns) {
    evaluated_ += patterns.size();
    if (!candidate.density) {
      candidate.density = &scratch_.densities[evaluated_classes_++];
      *candidate.density = filled(0);
    }
    for (size_t first = 0; first < patterns.size(); first += kRun) {
      const auto run = patterns.subspan(first, lesser(kRun, patterns.size() - first));
      follow(distances(tables_, form_, points_, run, scratch_.distances.data()));
      const std::span run_distances(scratch_.distances.data(), run.size());
      precision_ == Precision::kFast ? add<Precision::kFast>(run_distances, *candidate.density)
                                     : add<Precision::kFine>(run_distances, *candidate.density);
    }
    for (int v = 0; v < kVectors; ++v) store(hn::Max(load(best_, v), load(*candidate.density, v)), best_, v);
  }

  // Densities are in units of 2^−shift. The shift follows the nearest pattern, so that they can neither
  // underflow nor overflow; it is whole, so that changing it does not round.
  HWY_INLINE void follow(const Lanes& nearest) {
    for (int v = 0; v < kVectors; ++v) {
      const Vector old = load(shift_, v);
      if (hn::AllTrue(Tag(), load(nearest, v) > old - all(16))) continue;
      const Vector shift = hn::Min(old, hn::Floor(load(nearest, v))), factor = whole_power(shift - old);
      for (Lanes& density : std::span(scratch_.densities).first(evaluated_classes_)) {
        store(load(density, v) * factor, density, v);
      }
      store(load(best_, v) * factor, best_, v);
      store(shift, shift_, v);
    }
  }

  template <Precision kPrecision>
  HWY_INLINE void add(std::span<const Lanes> distances, Lanes& density) const {
    for (int v = 0; v < kVectors; ++v) {
      const Vector shift = load(shift_, v);
      Vector even = all(0), odd = all(0);
      size_t p = 0;
      for (; p + 1 < distances.size(); p += 2) {
        even = add_kernel<kPrecision>(even, shift, load(distances[p], v));
        odd = add_kernel<kPrecision>(odd, shift, load(distances[p + 1], v));
      }
      if (p < distances.size()) even = add_kernel<kPrecision>(even, shift, load(distances[p], v));
      store(load(density, v) + (even + odd), density, v);
    }
  }

  Lanes offset_;  // what distances() leaves out
  Lanes shift_, best_;
  const PatternTables& tables_;
  const Network& network_;
  const bool posteriors_;
  const Margins margins_;
  SearchScratch& scratch_;
  Points points_{};
  Precision precision_ = Precision::kFast;
  Form form_ = Form::kExpanded;
  float dropped_ = bounds::kNothing;
  std::vector<Candidate> candidates_;
  size_t evaluated_classes_ = 0, evaluated_ = 0;
};

}  // namespace nephos::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
