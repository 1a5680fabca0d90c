// One step down a k-d tree: halves a table of pixels by the coordinate that varies most. Compiled once for
// each target.
#if defined(NEPHOS_PNN_SPLIT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NEPHOS_PNN_SPLIT_INL
#undef NEPHOS_PNN_SPLIT_INL
#else
#define NEPHOS_PNN_SPLIT_INL
#endif

#include <cmath>

#include "core/pnn/cpu/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nephos::cpu::HWY_NAMESPACE {

class Splitter {
 public:
  // `pixels` holds two leaves or more.
  Splitter(const Table& pixels, std::vector<int32_t>& buffer) : pixels_(pixels), count_(pixels.rows()) {
    buffer.resize(greater(buffer.size(), count_));
    buckets_ = buffer.data();
  }

  // Cuts near the mean, into whole leaves.
  void split(Table& low, Table& high) {
    find_buckets(widest_axis());
    const size_t leaves = count_ / kWidth, least = divide_up<size_t>(leaves, 4);  // keeps the tree shallow
    const size_t under_mean = count_under(kBuckets / 2),
                 wanted = std::clamp((under_mean + kWidth / 2) / kWidth, least, leaves - least) * kWidth;
    const auto limit = hn::Set(IntTag(), limit_for(wanted, under_mean));

    low.reset(pixels_.columns(), wanted), high.reset(pixels_.columns(), count_ - wanted);
    Appender to_low(pixels_, low, 0), to_high(pixels_, high, 0);
    for (size_t i = 0; i < count_; i += kLanes) {
      const Mask is_low = hn::RebindMask(Tag(), bucket(i) < limit);
      to_low.append(i, is_low);
      to_high.append(i, hn::Not(is_low));
    }
  }

 private:
  static constexpr int kBuckets = 32;  // over two standard deviations either side of the mean

  struct Axis {
    const float* values;
    float mean, variance;
  };

  // From a sample: a poor choice only costs time.
  Axis widest_axis() const {
    const size_t stride = std::clamp<size_t>(count_ / 256, 1, 7) * Table::kBlock;
    const float share = 1 / float(divide_up(count_, stride) * kLanes);
    Axis widest{pixels_.column(0), 0, 0};
    for (int d = 0; d + 1 < pixels_.columns(); ++d) {
      const float* values = pixels_.column(d);
      Vector sum = all(0), squares = all(0);
      for (size_t i = 0; i < count_; i += stride) {
        const Vector value = load(values + i) - all(values[0]);
        sum = sum + value;
        squares = hn::MulAdd(value, value, squares);
      }
      const float mean = sum_of(sum) * share, variance = sum_of(squares) * share - mean * mean;
      if (variance > widest.variance) widest = {values, values[0] + mean, variance};
    }
    return widest;
  }

  void find_buckets(Axis axis) {
    const float scale = kBuckets / 4.F / std::sqrt(axis.variance + 1e-20F);
    for (size_t i = 0; i < count_; i += kLanes) {
      const Vector position =
          hn::MulAdd(load(axis.values + i) - all(axis.mean), all(scale), all(kBuckets / 2.F));
      hn::StoreU(hn::ConvertTo(IntTag(), hn::Clamp(position, all(0), all(kBuckets - 1))), IntTag(),
                 buckets_ + i);
    }
  }

  HWY_INLINE hn::Vec<IntTag> bucket(size_t i) const { return hn::LoadU(IntTag(), buckets_ + i); }

  HWY_INLINE size_t count_under(int limit) const {
    size_t count = 0;
    for (size_t leaf = 0; leaf < count_; leaf += kWidth) {
      for (size_t i = 0; i < kWidth; i += kLanes)
        count += hn::CountTrue(IntTag(), bucket(leaf + i) < hn::Set(IntTag(), limit));
    }
    return count;
  }

  // Returns a bucket under which exactly `wanted` pixels lie, once some of its own are moved down.
  int limit_for(size_t wanted, size_t under_mean) {
    int limit = 0;
    size_t under = 0;
    for (int step = kBuckets / 2; step > 0; step /= 2) {
      const size_t count = step == kBuckets / 2 ? under_mean : count_under(limit + step);
      limit += count <= wanted ? step : 0;
      under = count <= wanted ? count : under;
    }
    size_t i = 0;
    for (; under < wanted; i += kLanes) {
      const auto tied = bucket(i) == hn::Set(IntTag(), limit);
      if (under + hn::CountTrue(IntTag(), tied) > wanted) break;
      under += hn::CountTrue(IntTag(), tied);
      hn::StoreU(bucket(i) + hn::VecFromMask(IntTag(), tied), IntTag(), buckets_ + i);
    }
    for (; under < wanted; ++i) {
      const int tied = buckets_[i] == limit;
      buckets_[i] -= tied, under += tied;
    }
    return limit;
  }

  const Table& pixels_;
  const size_t count_;
  int32_t* buckets_;
};

}  // namespace nephos::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
