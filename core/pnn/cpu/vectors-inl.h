// Vectors of floats, and what moves chosen lanes between tables. Compiled once for each target.
#if defined(NEPHOS_PNN_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NEPHOS_PNN_VECTORS_INL
#undef NEPHOS_PNN_VECTORS_INL
#else
#define NEPHOS_PNN_VECTORS_INL
#endif

#include <hwy/highway.h>

#include "core/pnn/cpu/search.h"

HWY_BEFORE_NAMESPACE();
namespace nephos::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, Table::kBlock>;
using IntTag = hn::RebindToSigned<Tag>;
using Vector = hn::Vec<Tag>;
using Mask = hn::Mask<Tag>;
constexpr size_t kLanes = hn::MaxLanes(Tag());

HWY_INLINE Vector all(float value) { return hn::Set(Tag(), value); }
HWY_INLINE Vector load(const float* from) { return hn::LoadU(Tag(), from); }
HWY_INLINE void store(Vector value, float* to) { hn::StoreU(value, Tag(), to); }

HWY_INLINE float least_of(Vector values) { return hn::GetLane(hn::MinOfLanes(Tag(), values)); }
HWY_INLINE float most_of(Vector values) { return hn::GetLane(hn::MaxOfLanes(Tag(), values)); }
HWY_INLINE float sum_of(Vector values) { return hn::GetLane(hn::SumOfLanes(Tag(), values)); }

HWY_INLINE Lanes filled(float value) {
  Lanes lanes;
  for (size_t i = 0; i < kWidth; i += kLanes) store(all(value), lanes.at + i);
  return lanes;
}

using Order = decltype(hn::SetTableIndices(Tag(), static_cast<const int32_t*>(nullptr)));

// What moves the wanted lanes to the front. One order serves many vectors faster than hn::Compress() does.
HWY_INLINE Order wanted_first(Mask wanted) {
#if HWY_TARGET <= HWY_AVX3
  return hn::IndicesFromVec(Tag(), hn::Compress(hn::Iota(IntTag(), 0), hn::RebindMask(IntTag(), wanted)));
#else
  // Highway 1.0 has GCC copy its own table at every call.
  alignas(32) static constexpr auto kOrders = [] {
    std::array<std::array<int32_t, kLanes>, 1 << kLanes> orders{};
    for (int mask = 0; mask < 1 << kLanes; ++mask) {
      for (int lane = 0, count = 0; lane < int(kLanes); ++lane) {
        if (mask >> lane & 1) orders[mask][count++] = lane;
      }
    }
    return orders;
  }();
  uint8_t mask[8];
  hn::StoreMaskBits(Tag(), wanted, mask);
  return hn::SetTableIndices(Tag(), kOrders[mask[0]].data());
#endif
}

// Appends rows to a table, and overwrites up to a vector after them.
class Appender {
 public:
  HWY_INLINE Appender(const Table& from, Table& to, size_t rows)
      : from_(from.column(0)),
        to_(to.column(0)),
        from_pitch_(from.pitch()),
        to_pitch_(to.pitch()),
        columns_(from.columns()),
        rows_(rows) {}

  // The wanted ones of a vector of rows.
  HWY_INLINE void append(size_t first, Mask wanted) {
    const Order order = wanted_first(wanted);
    for (size_t index = 0; index < columns_; ++index)
      store(hn::TableLookupLanes(load(from_ + index * from_pitch_ + first), order),
            to_ + index * to_pitch_ + rows_);
    rows_ += hn::CountTrue(Tag(), wanted);
  }
  size_t rows() const { return rows_; }

 private:
  const float* from_;
  float* to_;
  size_t from_pitch_, to_pitch_, columns_, rows_;
};

}  // namespace nephos::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
