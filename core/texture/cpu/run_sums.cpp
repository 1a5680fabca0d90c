#include "core/texture/cpu/run_sums.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/texture/cpu/run_sums.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace nephos::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// How far each pixel's run goes on in steps of `stride`, up to `longest`.
void measure_runs(const Level* levels, ptrdiff_t stride, int longest, int count, int16_t* lengths) {
  const hn::CappedTag<int16_t, 32> d;
  for (int x = 0; x < count; x += int(hn::Lanes(d))) {
    const auto own = hn::LoadU(d, levels + x);
    auto alive = hn::Gt(own, hn::Set(d, kInvalidLevel));
    auto length = hn::Zero(d);
    for (int step = 1; !hn::AllFalse(d, alive); ++step) {
      length = length - hn::VecFromMask(d, alive);
      if (step == longest) break;
      alive = hn::And(alive, hn::Eq(own, hn::LoadU(d, levels + x + step * stride)));
    }
    hn::StoreU(length, d, lengths + x);
  }
}

// From window `at` on, a pixel of that level is at that place of its run; or with kSign −1 it no longer is.
template <int kSign>
HWY_INLINE void change_place(RunSums& s, ptrdiff_t at, int level, int place) {
  const hn::CappedTag<int64_t, kRunTerms> d;
  const int64_t* const step = s.plan->runs.steps[level * s.plan->runs.pitch + place].terms;
  int64_t* const terms = s.terms[at].terms;
  uint32_t *const by_level = &s.counts[at * s.bins], *const by_length = by_level + s.first_length;
  for (size_t t = 0; t < kRunTerms; t += hn::Lanes(d)) {
    const auto before = hn::Load(d, terms + t), change = hn::Load(d, step + t);
    hn::Store(kSign > 0 ? before + change : before - change, d, terms + t);
  }
  by_level[level] += kSign * (place == 1);
  by_length[place] += kSign, by_length[place - 1] -= kSign;
}

// As the windows' `cutting` side moves along a pixel's run, the pixel takes each place and gives it up
// again. Where a like neighbour takes a place just as it is given up, neither is recorded.
template <int kSign>
HWY_INLINE void change_places(RunSums& s, const Level* levels, int count, int dx, int cutting) {
  const int16_t* const lengths = s.lengths.data();
  const int other = s.window.anchors.cols - cutting;
  const auto handed_on = [&](int from, int to) {
    const bool alike = lesser(from, to) >= 0 && greater(from, to) < count && levels[from] == levels[to];
    return alike ? lesser(lengths[from] - 1, int{lengths[to]}) : 0;
  };
  for (int x = 0; x < count; ++x) {
    const int length = lengths[x], level = levels[x];
    if (length == 0) continue;
    for (int place = handed_on(x - dx, x); place < length; ++place)
      change_place<kSign>(s, x + cutting + place * dx, level, place + 1);
    for (int place = handed_on(x, x + dx) + 1; place < length; ++place)
      change_place<-kSign>(s, x + cutting + place * dx, level, place);
    change_place<-kSign>(s, x + other, level, length);
  }
}

// Adds the pixels of a row as the ends of runs that go on along `towards`, or with kSign −1 takes them out.
template <int kSign>
HWY_INLINE void change_row(RunSums& s, int y, Offset towards, int height) {
  const int width = s.window.anchors.cols, count = s.grid.extent().cols + width - 1;
  const Level* const levels = s.plane->right_from(s.grid.x + s.window.anchors.x, y);
  measure_runs(levels, towards.dy * s.plane->row_pitch() + towards.dx,
               lesser(longest_run(width, towards.dx), longest_run(height, towards.dy)), count,
               s.lengths.data());
  towards.dx >= 0 ? change_places<kSign>(s, levels, count, towards.dx, 0)
                  : change_places<-kSign>(s, levels, count, towards.dx, width);
}

void enter_row(RunSums& s, int y, int height) {
  change_row<1>(s, y, {-s.window.along.dx, -s.window.along.dy}, height);
}
void leave_row(RunSums& s, int y) { change_row<-1>(s, y, s.window.along, s.window.anchors.rows); }

// Adds the changes to the counts, and gives the sum of their squares.
HWY_INLINE uint64_t add_counts(const uint32_t* changes, uint32_t* counts, int size) {
#if HWY_TARGET == HWY_SCALAR  // whose vectors cannot be widened
  uint64_t squares = 0;
  for (int bin = 0; bin < size; ++bin)
    counts[bin] += changes[bin], squares += uint64_t{counts[bin]} * counts[bin];
  return squares;
#else
  const hn::CappedTag<uint32_t, 16> d;
  const hn::Repartition<uint64_t, decltype(d)> wide;
  auto squares = hn::Zero(wide);
  for (int bin = 0; bin < size; bin += int(hn::Lanes(d))) {
    const auto sum = hn::Load(d, counts + bin) + hn::LoadU(d, changes + bin);
    hn::Store(sum, d, counts + bin);
    const auto odd = hn::BitCast(d, hn::ShiftRight<32>(hn::BitCast(wide, sum)));
    squares = squares + hn::MulEven(sum, sum) + hn::MulEven(odd, odd);
  }
  return hn::GetLane(hn::SumOfLanes(wide, squares));
#endif
}

void store_row(const RunSums& s, BandSums out, int lane) {
  alignas(64) std::array<uint32_t, kMaxLevels + 2 * kMaxRadius + 2> counts{};
  std::array<uint64_t, kRunTerms> terms{};
  const int first = s.window.anchors.cols - 1;
  for (int at = 0, x = 0; x < s.grid.cols; ++at) {
    for (int t = 0; t < kRunTerms; ++t) terms[t] += s.terms[at].terms[t];
    const uint32_t* const changes = &s.counts[size_t(at) * s.bins];
    const uint64_t by_level = add_counts(changes, counts.data(), s.first_length),
                   by_length =
                       add_counts(changes + s.first_length, &counts[s.first_length], s.bins - s.first_length);
    if (at != first + x * s.grid.step) continue;
    // Each run took one from the count of length 0.
    const uint32_t none = counts[s.first_length];
    for (int t = 0; t < kRunTerms; ++t) out.row(kShort + t, lane)[x] = double(int64_t(terms[t])) / kRunUnit;
    out.row(kRuns, lane)[x] = -double(int32_t(none));
    out.row(kRunLevelSquares, lane)[x] = double(int64_t(by_level));
    out.row(kRunLengthSquares, lane)[x++] = double(int64_t(by_length - uint64_t{none} * none));
  }
}

}  // namespace nephos::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nephos::cpu {

HWY_EXPORT(enter_row);
HWY_EXPORT(leave_row);
HWY_EXPORT(store_row);

void RunSums::start(const Plan& of, const LevelPlane& levels, const PairWindow& runs, const Grid& samples) {
  plan = &of, plane = &levels, window = runs, grid = samples, row = 0;
  first_length = round_up(of.recipe.levels, 16);
  bins = first_length + round_up(greater(window.anchors.cols, window.anchors.rows) + 1, 16);
}

void RunSums::next_row(BandSums out) {
  const int height = window.anchors.rows, bottom = grid.y + row * grid.step + window.anchors.bottom();
  if (row == 0 || 2 * grid.step >= height) {
    const size_t windows = grid.extent().cols + 2 * window.anchors.cols;
    terms.assign(windows, {}), counts.assign(windows * bins, 0), lengths.resize(windows + LevelPlane::kSlack);
    for (int y = 0; y < height; ++y) HWY_DYNAMIC_DISPATCH(enter_row)(*this, bottom - height + y, y + 1);
  } else {
    for (int y = bottom - grid.step; y < bottom; ++y) {
      HWY_DYNAMIC_DISPATCH(leave_row)(*this, y - height);
      HWY_DYNAMIC_DISPATCH(enter_row)(*this, y, height);
    }
  }
  HWY_DYNAMIC_DISPATCH(store_row)(*this, out, row++ % kBandRows);
}

}  // namespace nephos::cpu
#endif
