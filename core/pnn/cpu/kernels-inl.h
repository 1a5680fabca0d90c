// Distances and Gaussian kernels from a leaf's pixels to a list of patterns. Compiled once for each target.
#if defined(NEPHOS_PNN_KERNELS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NEPHOS_PNN_KERNELS_INL
#undef NEPHOS_PNN_KERNELS_INL
#else
#define NEPHOS_PNN_KERNELS_INL
#endif

#include <hwy/highway.h>

#include "core/pnn/cpu/search.h"

HWY_BEFORE_NAMESPACE();
namespace nephos::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, 16>;
using BitsTag = hn::RebindToUnsigned<Tag>;
using Vector = hn::Vec<Tag>;
constexpr int kLanes = hn::MaxLanes(Tag());
constexpr int kVectors = kWidth / kLanes;

HWY_INLINE Vector load(const Lanes& lanes, int v) {
  return hn::Load(Tag(), lanes.at + ptrdiff_t(v) * kLanes);
}
HWY_INLINE void store(Vector value, Lanes& lanes, int v) {
  hn::Store(value, Tag(), lanes.at + ptrdiff_t(v) * kLanes);
}
HWY_INLINE Vector all(float value) { return hn::Set(Tag(), value); }

HWY_INLINE Lanes filled(float value) {
  Lanes lanes;
  for (int v = 0; v < kVectors; ++v) store(all(value), lanes, v);
  return lanes;
}

HWY_INLINE float smallest(const Lanes& lanes) {
  Vector low = load(lanes, 0);
  for (int v = 1; v < kVectors; ++v) low = hn::Min(low, load(lanes, v));
  return hn::GetLane(hn::MinOfLanes(Tag(), low));
}

HWY_INLINE float largest(const Lanes& lanes) {
  Vector high = load(lanes, 0);
  for (int v = 1; v < kVectors; ++v) high = hn::Max(high, load(lanes, v));
  return hn::GetLane(hn::MaxOfLanes(Tag(), high));
}

// A leaf's pixels: a Lanes for each dimension, then their squared lengths.
struct Points {
  Lanes* coordinates;
  int dimensions;

  Lanes& squared_length() const { return coordinates[dimensions]; }
  void measure() const {
    for (int v = 0; v < kVectors; ++v) {
      Vector sum = all(0);
      for (int d = 0; d < dimensions; ++d)
        sum = hn::MulAdd(load(coordinates[d], v), load(coordinates[d], v), sum);
      store(sum, squared_length(), v);
    }
  }
};

// The two ways to a squared distance. Expanding it takes half the operations and rounds worse.
enum class Form { kExpanded, kDifferences };

// Distances are accumulated for this many patterns by two vectors of pixels, which fits sixteen registers.
constexpr int kTogether = 4;

template <Form kForm>
HWY_INLINE void distances_together(const Points& points, int v, const float* const* records, Lanes* out,
                                   Lanes& nearest) {
  Vector sums[kTogether][2];
  for (int p = 0; p < kTogether; ++p) sums[p][0] = sums[p][1] = all(records[p][points.dimensions]);
  for (ptrdiff_t d = 0; d < points.dimensions; ++d) {
    for (int p = 0; p < kTogether; ++p) {
      const Vector pattern = all(records[p][d]);
      for (int k = 0; k < 2; ++k) {
        const Vector point = load(points.coordinates[d], v + k), difference = point - pattern;
        sums[p][k] = kForm == Form::kExpanded ? hn::MulAdd(point, pattern, sums[p][k])
                                              : hn::MulAdd(difference, difference, sums[p][k]);
      }
    }
  }
  for (int k = 0; k < 2; ++k) {
    Vector least = load(nearest, v + k);
    for (int p = 0; p < kTogether; ++p) {
      store(sums[p][k], out[p], v + k);
      least = hn::Min(least, sums[p][k]);
    }
    store(least, nearest, v + k);
  }
}

template <Form kForm>
Lanes distances(const float* table, Points points, std::span<const uint32_t> patterns, Lanes* out) {
  const size_t pitch = points.dimensions + 1, last = patterns.size() - 1;
  Lanes nearest = filled(INFINITY);
  for (size_t first = 0; first <= last; first += kTogether) {
    const float* records[kTogether];
    for (int p = 0; p < kTogether; ++p) records[p] = table + patterns[lesser(first + p, last)] * pitch;
    for (int v = 0; v < kVectors; v += 2) distances_together<kForm>(points, v, records, out + first, nearest);
  }
  return nearest;
}

// Writes the squared distances, bias included, and returns the smallest. In the expanded form they lack the
// points' squared lengths. `out` needs room for kTogether more than there are patterns, of which there is one
// at least.
HWY_INLINE Lanes distances(const PatternTables& tables, Form form, const Points& points,
                           std::span<const uint32_t> patterns, Lanes* out) {
  return form == Form::kExpanded
             ? distances<Form::kExpanded>(tables.expanded.data(), points, patterns, out)
             : distances<Form::kDifferences>(tables.differences.data(), points, patterns, out);
}

// Minimax polynomials for 2^f on [−½, ½], of degree 3 and 5. The errors are relative, rounding included.
enum class Precision { kFast, kFine };
constexpr float kernel_error(Precision precision) { return precision == Precision::kFast ? 7.6e-5F : 5e-7F; }

// sum + 2^(shift − x), for a whole shift of at most 2^21 in size and x ≥ shift − 120. Smaller results than
// 2^−120 are raised to it.
template <Precision kPrecision>
HWY_INLINE Vector add_kernel(Vector sum, Vector shift, Vector x) {
  // Adding this leaves the nearest integer, with the exponent's bias, in the low bits.
  const Vector origin = shift + all(0x1.8p23F + 127);
  x = hn::Min(x, shift + all(120));
  const Vector rounded = origin - x, f = (origin - rounded) - x;
  const Vector power = hn::BitCast(Tag(), hn::ShiftLeft<23>(hn::BitCast(BitsTag(), rounded)));
  Vector series;
  if constexpr (kPrecision == Precision::kFast) {
    series = hn::MulAdd(f, all(0.0551716688F), all(0.242611133F));
    series = hn::MulAdd(f, hn::MulAdd(f, series, all(0.693260986F)), all(0.999928073F));
  } else {
    series = hn::MulAdd(f, all(0.0013276472F), all(0.0096755415F));
    series = hn::MulAdd(f, hn::MulAdd(f, series, all(0.0555071328F)), all(0.240221197F));
    series = hn::MulAdd(f, hn::MulAdd(f, series, all(0.693146967F)), all(1.00000007F));
  }
  return hn::MulAdd(series, power, sum);
}

// 2^x for a whole x ≤ 0, raised to 2^−120 if it is less.
HWY_INLINE Vector whole_power(Vector x) {
  const Vector packed = hn::Max(x, all(-120)) + all(0x1.8p23F + 127);
  return hn::BitCast(Tag(), hn::ShiftLeft<23>(hn::BitCast(BitsTag(), packed)));
}

// bounds::exp2_above() for x up to 120. The constant leaves the exponent and eight bits of its fraction,
// rounded up, in the low bits.
HWY_INLINE Vector exp2_above(Vector x) {
  const Vector packed = hn::Max(x, all(-120)) + all(0x1p15F + 127 + 0x1p-7F);
  return hn::BitCast(Tag(), hn::ShiftLeft<15>(hn::BitCast(BitsTag(), packed)));
}

}  // namespace nephos::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
