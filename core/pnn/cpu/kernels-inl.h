// Gaussian kernels from a leaf's pixels to a list of patterns. Compiled once for each target.
#if defined(NEPHOS_PNN_KERNELS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NEPHOS_PNN_KERNELS_INL
#undef NEPHOS_PNN_KERNELS_INL
#else
#define NEPHOS_PNN_KERNELS_INL
#endif

#include <span>

#include "core/pnn/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nephos::cpu::HWY_NAMESPACE {

// Minimax polynomials for 2^f on [−½, ½], of degree 3 and 5. The errors are relative, rounding included.
enum class Precision { kFast, kFine };
constexpr float kernel_error(Precision precision) { return precision == Precision::kFast ? 7.6e-5F : 5e-7F; }

// Adding these to x leaves its exponent's field in the low bits of a float: rounded to a whole, or with eight
// bits of fraction.
constexpr float kWholeField = 0x1.8p23F + 127, kFineField = 0x1p15F + 127;

template <int kPlaces>
HWY_INLINE Vector shifted_left(Vector packed) {
  return hn::BitCast(Tag(), hn::ShiftLeft<kPlaces>(hn::BitCast(IntTag(), packed)));
}

// Raises 2^(shift − x) to 2^−120 if it is less.
HWY_INLINE Vector within_range(Vector shift, Vector x) { return hn::Min(x, shift + all(120)); }

// sum + Σ 2^(shift − x), for a whole shift of at most 2^21 in size and each x within 120 of it. A step is
// taken for all of them before the next, because processors cannot look far enough ahead to overlap such long
// chains.
template <Precision kPrecision, size_t kCount>
HWY_INLINE Vector add_kernels(Vector sum, Vector shift, std::array<Vector, kCount> x) {
  constexpr auto kSeries = [] {
    if constexpr (kPrecision == Precision::kFast)
      return std::array{0.0551716688F, 0.242611133F, 0.693260986F, 0.999928073F};
    else
      return std::array{0.0013276472F, 0.0096755415F, 0.0555071328F, 0.240221197F, 0.693146967F, 1.00000007F};
  }();
  const Vector origin = shift + all(kWholeField);
  std::array<Vector, kCount> rounded, series;
  for (size_t i = 0; i < kCount; ++i) rounded[i] = origin - x[i];
  for (size_t i = 0; i < kCount; ++i) x[i] = (origin - rounded[i]) - x[i], series[i] = all(kSeries[0]);
#pragma GCC unroll 8
  for (size_t k = 1; k < kSeries.size(); ++k) {
    for (size_t i = 0; i < kCount; ++i) series[i] = hn::MulAdd(x[i], series[i], all(kSeries[k]));
  }
  for (size_t i = 0; i < kCount; ++i) sum = hn::MulAdd(series[i], shifted_left<23>(rounded[i]), sum);
  return sum;
}

// 2^x for a whole x ≤ 120, raised to 2^−120 if it is less.
HWY_INLINE Vector whole_power(Vector x) { return shifted_left<23>(hn::Max(x, all(-120)) + all(kWholeField)); }

// bounds::exp2_above() for x up to 120.
HWY_INLINE Vector exp2_above(Vector x) {
  return shifted_left<15>(hn::Max(x, all(-120)) + all(kFineField + 0x1p-7F));
}

// At most log₂x, and within 0.09 of it.
HWY_INLINE Vector log2_below(Vector x) {
  return hn::MulAdd(hn::ConvertTo(Tag(), hn::BitCast(IntTag(), x)), all(0x1p-23F), all(-127));
}

// The two ways to a squared distance. Expanding it takes half the operations and rounds worse, and leaves out
// the pixel's squared length.
enum class Form { kExpanded, kDifferences };

struct KernelSums {
  Lanes sum;      // of 2^(shift − distance); undefined where the nearest is under shift − 120
  Lanes nearest;  // squared distance, bias included; infinite unless guarded
};

// Sums kernels for as many of a leaf's pixels as the registers hold. Unless it is guarded, every distance
// must be within 120 of its shift.
template <Form kForm, bool kGuarded>
class KernelAdder {
 public:
  // `patterns` holds indices.
  static KernelSums sum(const PatternTables& tables, const Table& leaf, std::span<const int32_t> patterns,
                        const Lanes& shifts) {
    constexpr size_t kTogether = 4;
    KernelSums out;  // NOLINT(*-member-init): filled below
    for (size_t first = 0; first < kWidth; first += kVectors * kLanes) {
      KernelAdder adder(tables, leaf, first, shifts);
      size_t at = 0;
      for (; at + kTogether <= patterns.size(); at += kTogether) adder.add<kTogether>(&patterns[at]);
      if (patterns.size() & 2) adder.add<2>(&patterns[at]);
      if (patterns.size() & 1) adder.add<1>(&patterns.back());
      for (size_t v = 0; v < kVectors; ++v) {
        store(adder.sums_[v], out.sum.at + first + v * kLanes);
        store(adder.nearest_[v], out.nearest.at + first + v * kLanes);
      }
    }
    return out;
  }

 private:
  static constexpr size_t kVectors = HWY_TARGET <= HWY_AVX3 ? 4 : 2;

  HWY_INLINE KernelAdder(const PatternTables& tables, const Table& leaf, size_t first, const Lanes& shifts)
      : table_((kForm == Form::kExpanded ? tables.expanded : tables.differences).data()),
        pixels_(leaf.column(0) + first),
        shifts_(shifts.at + first),
        dimensions_(tables.network.dimensions),
        pitch_(leaf.pitch()) {
    for (size_t v = 0; v < kVectors; ++v) sums_[v] = all(0), nearest_[v] = all(INFINITY);
  }

  template <size_t kPatterns>
  HWY_INLINE void add(const int32_t* patterns) {
    const float* records[kPatterns];
    Vector distances[kPatterns][kVectors];
    for (size_t p = 0; p < kPatterns; ++p) {
      records[p] = table_ + patterns[p] * (dimensions_ + 1);
      for (Vector& distance : distances[p]) distance = all(records[p][dimensions_]);
    }
    for (size_t d = 0; d < dimensions_; ++d) {
      for (size_t p = 0; p < kPatterns; ++p) {
        const Vector pattern = all(records[p][d]);
        for (size_t v = 0; v < kVectors; ++v) {
          const Vector pixel = load(pixels_ + d * pitch_ + v * kLanes), difference = pixel - pattern;
          distances[p][v] = kForm == Form::kExpanded ? hn::MulAdd(pixel, pattern, distances[p][v])
                                                     : hn::MulAdd(difference, difference, distances[p][v]);
        }
      }
    }
#pragma GCC unroll 4
    for (size_t v = 0; v < kVectors; ++v) {
      const Vector shift = load(shifts_ + v * kLanes);
      std::array<Vector, kPatterns> x;
      for (size_t p = 0; p < kPatterns; ++p) {
        if (kGuarded) nearest_[v] = hn::Min(nearest_[v], distances[p][v]);
        x[p] = kGuarded ? within_range(shift, distances[p][v]) : distances[p][v];
      }
      sums_[v] = add_kernels<Precision::kFast>(sums_[v], shift, x);
    }
  }

  Vector sums_[kVectors], nearest_[kVectors];
  const float *table_, *pixels_, *shifts_;
  size_t dimensions_, pitch_;
};

HWY_INLINE auto kernel_adder(Form form, bool guarded) {
  using enum Form;
  if (form == kExpanded)
    return guarded ? KernelAdder<kExpanded, true>::sum : KernelAdder<kExpanded, false>::sum;
  return guarded ? KernelAdder<kDifferences, true>::sum : KernelAdder<kDifferences, false>::sum;
}

}  // namespace nephos::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
