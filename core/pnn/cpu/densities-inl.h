// The densities of classes at a leaf's pixels, as their patterns are added. Compiled once for each target.
#if defined(NEPHOS_PNN_DENSITIES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NEPHOS_PNN_DENSITIES_INL
#undef NEPHOS_PNN_DENSITIES_INL
#else
#define NEPHOS_PNN_DENSITIES_INL
#endif

#include <cmath>

#include "core/pnn/cpu/kernels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nephos::cpu::HWY_NAMESPACE {

// Each pixel has its own unit, which follows its nearest pattern so that densities can neither underflow nor
// overflow. It moves by whole powers of two, which do not round.
class LeafDensities {
 public:
  static constexpr float kRange = 80;  // bits by which a kernel may differ from the unit, either way
  static constexpr float kSpread = 2 * kRange - 4;

  LeafDensities(const PatternTables& tables, bool posteriors, std::vector<Lanes>& buffer)
      : tables_(tables),
        shape_(tables.network.shape),
        tolerated_(posteriors ? 1.5e-3F : 0.04F),
        densities_(buffer) {
    buffer.resize(tables.network.classes);
  }

  // No pattern is nearer than `nearest`.
  HWY_INLINE void start(const Table& leaf, float nearest) {
    leaf_ = &leaf;
    Vector longest = all(0);
    for (size_t i = 0; i < kWidth; i += kLanes) {
      Vector sum = all(0);
      for (int d = 0; d < shape_.dimensions; ++d)
        sum = hn::MulAdd(load(leaf.column(d) + i), load(leaf.column(d) + i), sum);
      store(sum, squared_length_.at + i);
      longest = hn::Max(longest, sum);
    }
    // The cheaper form, unless its rounding would leave many pixels in doubt.
    const float length = std::sqrt(most_of(longest));
    form_ =
        bounds::distance_error(shape_, length, length, 6) < tolerated_ ? Form::kExpanded : Form::kDifferences;
    offset_ = form_ == Form::kExpanded ? squared_length_ : filled(0);
    for (size_t i = 0; i < kWidth; i += kLanes)
      store(shift_for(all(nearest + kSpread / 2) - load(offset_.at + i)), shift_.at + i);
    best_ = total_ = filled(0);
    classes_ = 0, moved_ = false;
  }

  HWY_INLINE Lanes* new_class() { return &(densities_[classes_++] = filled(0)); }

  // `in_range` promises that no distance exceeds the `nearest` of start() by kSpread, which saves the checks.
  void add(Lanes& density, std::span<const int32_t> patterns, bool in_range) {
    const bool guarded = moved_ || !in_range;
    const auto sum_kernels = kernel_adder(form_, guarded);
    for (size_t first = 0; first < patterns.size(); first += bounds::kLongestRun) {
      const auto run = patterns.subspan(first, lesser<size_t>(bounds::kLongestRun, patterns.size() - first));
      KernelSums sums = sum_kernels(tables_, *leaf_, run, shift_);
      if (guarded && follow(sums.nearest)) sums = sum_kernels(tables_, *leaf_, run, shift_);
      for (size_t i = 0; i < kWidth; i += kLanes) {
        const Vector more = load(sums.sum.at + i), sum = load(density.at + i) + more;
        store(sum, density.at + i);
        store(hn::Max(load(best_.at + i), sum), best_.at + i);
        store(load(total_.at + i) + more, total_.at + i);
      }
    }
  }

  const Lanes& best() const { return best_; }
  const Lanes& total() const { return total_; }

  // For the vector of pixels from `i`: a density of 1 has the score −unit.
  HWY_INLINE Vector unit(size_t i) const { return load(shift_.at + i) + load(offset_.at + i); }
  HWY_INLINE Vector density_above(float score, size_t i) const {
    return exp2_above(hn::Min(all(score) + unit(i), all(120)));
  }

  // Roughly.
  HWY_INLINE float lowest_score(const Lanes& densities) const {
    Vector lowest = all(INFINITY);
    for (size_t i = 0; i < kWidth; i += kLanes)
      lowest = hn::Min(lowest, log2_below(load(densities.at + i)) - unit(i));
    return least_of(lowest);
  }

  // bounds::density_error()
  HWY_INLINE Lanes errors() const {
    const float arm = form_ == Form::kExpanded ? 1 : 0;
    const bounds::Shape shape = shape_;
    Lanes errors;
#pragma omp simd
    for (int i = 0; i < kWidth; ++i) {
      const float length = std::sqrt(squared_length_.at[i]);
      const float nearest = shift_.at[i] + offset_.at[i] - bounds::log2_above(best_.at[i]) + 1;
      errors.at[i] =
          bounds::density_error(shape, length, arm * length, nearest, kernel_error(Precision::kFast));
    }
    return errors;
  }

 private:
  HWY_INLINE static Vector shift_for(Vector nearest) {
    return hn::Floor(hn::Min(nearest, all(bounds::kLargestShift)));
  }

  // Moves the units if some new distances are out of range, and returns whether it did.
  HWY_INLINE bool follow(const Lanes& nearest) {
    Lanes shifts;
    Vector farthest = all(0);
    for (size_t i = 0; i < kWidth; i += kLanes) {
      // The densities so far count as one more pattern.
      const Vector total = load(total_.at + i), old = load(shift_.at + i);
      const Vector so_far = hn::IfThenElse(total > all(0), old - log2_below(total), all(INFINITY));
      const Vector shift = shift_for(hn::Min(so_far, load(nearest.at + i)));
      store(shift, shifts.at + i);
      farthest = hn::Max(farthest, hn::Abs(shift - old));
    }
    if (hn::AllTrue(Tag(), farthest < all(kRange))) return false;
    for (size_t i = 0; i < kWidth; i += kLanes) {
      const Vector factor = whole_power(hn::Min(load(shifts.at + i) - load(shift_.at + i), all(120)));
      const auto rescale = [&](Lanes& density)
                               HWY_ATTR { store(load(density.at + i) * factor, density.at + i); };
      for (Lanes& density : std::span(densities_).first(classes_)) rescale(density);
      rescale(best_), rescale(total_);
    }
    shift_ = shifts;
    return moved_ = true;
  }

  Lanes squared_length_, offset_, shift_;  // the offset is what the form leaves out of a distance
  Lanes best_, total_;
  const PatternTables& tables_;
  const bounds::Shape shape_;
  const float tolerated_;  // error of a distance
  std::vector<Lanes>& densities_;
  const Table* leaf_ = nullptr;
  Form form_ = Form::kExpanded;
  size_t classes_ = 0;
  bool moved_ = false;
};

}  // namespace nephos::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
