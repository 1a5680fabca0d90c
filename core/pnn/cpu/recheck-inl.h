// One pixel against whole classes of a shortlist, a pattern to a lane, by plain differences and the finest
// kernel. Compiled once for each target.
#if defined(NEPHOS_PNN_RECHECK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NEPHOS_PNN_RECHECK_INL
#undef NEPHOS_PNN_RECHECK_INL
#else
#define NEPHOS_PNN_RECHECK_INL
#endif

#include "core/pnn/cpu/kernels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace nephos::cpu::HWY_NAMESPACE {

struct Rechecked {
  bounds::Tally tally;
  int winner;  // a class's index
};

// Writes the density of each segment, in the tally's unit. `distances` has room for the list's table.
inline Rechecked recheck(const Network& network, std::span<const float> pixel, const Shortlist& list,
                         std::span<const Shortlist::Segment> segments, LeftOut left_out, float* distances,
                         float* densities) {
  const size_t dimensions = pixel.size(), pitch = list.table.pitch();
  const float* const patterns = list.table.column(0);
  Vector least = all(Shortlist::kFar);
  for (const Shortlist::Segment segment : segments) {
    for (size_t row = segment.first; row < segment.end; row += kLanes) {
      Vector sum = load(patterns + dimensions * pitch + row);
      for (size_t d = 0; d < dimensions; ++d) {
        const Vector difference = load(patterns + d * pitch + row) - all(pixel[d]);
        sum = hn::MulAdd(difference, difference, sum);
      }
      store(sum, distances + row);
      least = hn::Min(least, sum);
    }
  }

  const float nearest = least_of(least), unit = std::floor(lesser(nearest, bounds::kLargestShift));
  const float trimmed = bounds::exp2_above(left_out.trimmed + unit);
  Rechecked out{{0, 0, 0, trimmed, unit, 0}, 0};
  bounds::Tally& tally = out.tally;
  for (const Shortlist::Segment segment : segments) {
    constexpr size_t kRun = bounds::kLongestRun;
    Vector sum = all(0);
    for (size_t first = segment.first; first < segment.end; first += kRun) {
      Vector run = all(0);
      for (size_t row = first; row < lesser(first + kRun, segment.end); row += kLanes)
        run = add_kernels<Precision::kFine, 1>(run, all(unit),
                                               {within_range(all(unit), load(distances + row))});
      sum = sum + run;
    }
    const float density = *densities++ = sum_of(sum);
    tally.rival = greater(tally.rival, lesser(density, tally.best));
    out.winner = density > tally.best ? segment.class_index : out.winner;
    tally.best = greater(tally.best, density);
    tally.total += density;
  }
  tally.rival = greater(tally.rival + trimmed, bounds::exp2_above(left_out.absent + unit));

  float squared_length = 0;
  for (const float coordinate : pixel) squared_length += coordinate * coordinate;
  tally.error = bounds::density_error(network.shape, std::sqrt(squared_length), 0, nearest + 1,
                                      kernel_error(Precision::kFine));
  return out;
}

}  // namespace nephos::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
