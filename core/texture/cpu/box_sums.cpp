#include "core/texture/cpu/box_sums.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/texture/cpu/box_sums.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace nephos::cpu::HWY_NAMESPACE {

void store_pairs(const Level* first, const Level* second, int levels, ptrdiff_t width, int32_t* fields) {
#pragma omp simd
  for (ptrdiff_t x = 0; x < width; ++x) {
    const Pair pair = Pair::of(first[x], second[x], levels);
    fields[x] = pair.valid;
    fields[width + x] = pair.total;
    fields[2 * width + x] = pair.gap;
  }
}

template <int kTerm = 0>
void update_columns(const int32_t* in, const int32_t* out, SumSet needs, ptrdiff_t width, double* columns) {
  if (needs.has(kTerm)) {
#pragma omp simd
    for (ptrdiff_t x = 0; x < width; ++x) {
      columns[kTerm * width + x] += term<kTerm>({in[x], in[width + x], in[2 * width + x]}) -
                                    term<kTerm>({out[x], out[width + x], out[2 * width + x]});
    }
  }
  if constexpr (kTerm + 1 < kTermCount) update_columns<kTerm + 1>(in, out, needs, width, columns);
}

void update_all_columns(const int32_t* in, const int32_t* out, SumSet needs, ptrdiff_t width,
                        double* columns) {
  update_columns(in, out, needs, width, columns);
}

// sums[x] is the sum of `box` columns from x. Up to kSpare more sums are written, from as many more columns.
void slide_across(const double* HWY_RESTRICT columns, int box, int count, double* HWY_RESTRICT sums) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::CappedTag<double, BoxSums::kSpare> d;
  const hn::RebindToSigned<decltype(d)> di;
  constexpr int kLanes = hn::MaxLanes(d);
  auto window = hn::Zero(d);
  for (int x = 0; x < box; x += kLanes)
    window = window + hn::IfThenElseZero(hn::FirstN(d, lesser(box - x, kLanes)), hn::LoadU(d, columns + x));
  window = hn::SumOfLanes(d, window);
  for (int x = 0; x < count; x += kLanes) {
    // A prefix sum of the changes, by doubling, so that no lane waits for its neighbour.
    const auto change = hn::LoadU(d, columns + x + box) - hn::LoadU(d, columns + x);
    auto prefix = change;
    HWY_UNROLL(3)
    for (int distance = 1; distance < kLanes; distance *= 2) {
      const auto back = hn::IndicesFromVec(d, hn::And(hn::Iota(di, -distance), hn::Set(di, kLanes - 1)));
      prefix = prefix + hn::IfThenZeroElse(hn::FirstN(d, distance), hn::TableLookupLanes(prefix, back));
    }
    hn::StoreU(window + (prefix - change), d, sums + x);
    window = window + hn::TableLookupLanes(prefix, hn::IndicesFromVec(d, hn::Set(di, kLanes - 1)));
  }
}

}  // namespace nephos::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nephos::cpu {

HWY_EXPORT(store_pairs);
HWY_EXPORT(update_all_columns);
HWY_EXPORT(slide_across);

void BoxSums::start(const LevelPlane& plane, int levels, const PairWindow& window, SumSet needs,
                    const Grid& grid) {
  plane_ = &plane;
  levels_ = levels;
  window_ = window;
  needs_ = needs;
  grid_ = grid;
  row_ = 0;
  // Whole vectors, and the columns that slide_across() reads past the last.
  width_ = round_up(grid.extent().cols + window.anchors.cols + kSpare, 16);
  columns_.resize(size_t(kTermCount) * width_);
  pairs_.resize(size_t(6) * width_);
}

void BoxSums::enter(int y, bool replace) {
  const int x = grid_.x + window_.anchors.x;
  const auto store = [&](int row, int32_t* fields) {
    HWY_DYNAMIC_DISPATCH(store_pairs)
    (plane_->right_from(x, row), plane_->right_from(x + window_.offset.dx, row + window_.offset.dy), levels_,
     width_, fields);
  };
  int32_t* in = pairs_.data();
  int32_t* out = in + ptrdiff_t(3) * width_;
  store(y, in);
  if (replace) store(y - window_.anchors.rows, out);
  HWY_DYNAMIC_DISPATCH(update_all_columns)(in, out, needs_, width_, columns_.data());
}

void BoxSums::next_row(double* sums, size_t pitch) {
  const Rect& anchors = window_.anchors;
  const int bottom = grid_.y + row_ * grid_.step + anchors.bottom();
  const bool afresh = row_++ == 0 || grid_.step >= anchors.rows;
  if (afresh) {
    std::ranges::fill(columns_, 0);
    std::ranges::fill(pairs_, 0);
  }
  for (int y = bottom - (afresh ? anchors.rows : grid_.step); y < bottom; ++y) enter(y, !afresh);

  for (int term = 0; term < kTermCount; ++term) {
    if (!needs_.has(term)) continue;
    double* row = sums + term * pitch;
    HWY_DYNAMIC_DISPATCH(slide_across)
    (&columns_[size_t(term) * width_], anchors.cols, grid_.extent().cols, row);
    if (grid_.step == 1) continue;
    for (ptrdiff_t x = 1; x < grid_.cols; ++x) row[x] = row[x * grid_.step];
  }
}

}  // namespace nephos::cpu
#endif
