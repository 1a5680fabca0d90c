// A warp takes 64 similar pixels, two to a lane, and visits the classes from the nearest. It evaluates the
// patterns whose gap to the box around its features could matter beside the winners so far, and bounds the
// others.
#include "gpu/ranking.cuh"

namespace nephos::gpu {
namespace {

constexpr int kPixels = kLeafPixels / kWarp;
constexpr int kTogether = 8;     // patterns whose distances are accumulated at once
constexpr float kNoCut = 1e28F;  // still less than the gap to a filler pattern

// Clamping to [0, 1] is free, so distances outside a box are scaled to under 1 in place of a comparison with
// 0.
constexpr float kShrink = 0x1p-50F;

// In bits below the lowest winning score. They only trade one cost for another: what is left out is bounded.
struct Margins {
  float visit;      // for all of a class's patterns together, before it is looked at, and then evaluated
  float first;      // for the patterns of any class
  float contender;  // for one that may then still win a pixel
  float group;      // more, before 32 patterns are bounded together
};

// A warp's part of the shared memory.
template <int kDimensions>
struct alignas(16) Workspace {
  float stage[kDimensions + 1][kWarp];  // p − centre, then |p − centre|² + bias
  float centre[kDimensions];            // of the box around the pixels' features
  float half_width[kDimensions];        // times kShrink
  int queue[2 * kWarp];                 // patterns on their way to the stage

  // For each class, as the bits of floats, which order alike: how far its nearest group is from the centre,
  // or infinity once it is dealt with; and the least gap of its groups.
  __device__ int2* classes() { return reinterpret_cast<int2*>(this + 1); }
  __host__ __device__ static int bytes(int classes) {
    return round_up(int(sizeof(Workspace) + classes * sizeof(int2)), 16);
  }
};

template <int kDimensions>
class WarpSearch {
 public:
  __device__ WarpSearch(const NetworkView& network, const SearchJob& job, Workspace<kDimensions>& work,
                        int leaf, Margins margins)
      : network_(network), job_(job), work_(work), margins_(margins) {
    const Tile tile(job, leaf / (Tile::kPixels / kLeafPixels));
#pragma unroll
    for (int k = 0; k < kPixels; ++k) {
      const int i = k * kWarp + lane(), square = leaf % (Tile::kPixels / kLeafPixels);
      const int in_square = (square / 8 * 8 + i / 8) * Tile::kSide + square % 8 * 8 + i % 8;
      const auto [index, present] =
          tile.pixel(network.orders_pixels() ? job.order[size_t(leaf) * kLeafPixels + i] : in_square);
      pixels_[k].index = index, pixels_[k].present = present;
    }
  }

  __device__ __forceinline__ void run() {
    if (!load()) return;
    int start = rank_classes();
    for (int c; (c = nearest_class()) >= 0; start = -1) search_class(c, start);
#pragma unroll
    for (Pixel& pixel : pixels_) {
      if (pixel.present && !conclude(pixel)) append(job_.doubts, pixel.index);
    }
  }

 private:
  static constexpr int kUnrolled = kDimensions <= 32 ? kDimensions : 4;  // beyond, features stay in memory

  struct Pixel {
    uint32_t index;
    bool present;
    float from_centre[kDimensions];             // times −2, once loaded
    float squared_length = 0, squared_arm = 0;  // from the origin, and from the box's centre
    float shift = bounds::kLargestShift;
    float density = 0;  // of the class being searched
    Ranking ranking;

    // Densities are in units of 2^−unit.
    __device__ float unit() const { return shift + squared_arm; }
  };

  template <class Visit>
  __device__ __forceinline__ static void for_each_dimension(Visit visit) {
#pragma unroll kUnrolled
    for (int d = 0; d < kDimensions; ++d) visit(d);
  }

  template <class Visit>
  __device__ __forceinline__ void for_each_coordinate(unsigned group, unsigned member, Visit visit) const {
    const float4* points = network_.points + group * (kDimensions / 4 * kWarp) + member;
#pragma unroll(kUnrolled / 4)
    for (int d = 0; d < kDimensions; d += 4) {
      const float4 four = __ldg(points + d / 4 * kWarp);
      visit(d, four.x), visit(d + 1, four.y), visit(d + 2, four.z), visit(d + 3, four.w);
    }
  }

  // Reads the features and finds their box. Returns whether any pixel is left to search.
  __device__ __forceinline__ bool load() {
    bool any = false;
#pragma unroll
    for (Pixel& pixel : pixels_) {
      bool valid = true, in_range = true;
      for_each_dimension([&](int d) {
        const float value = pixel.from_centre[d] =
            pixel.present ? coordinate(network_, job_, pixel.index, d) : 0;
        valid &= value == value;
        in_range &= fabsf(value) < network_.max_coordinate;
        pixel.squared_length += value * value;
      });
      if (pixel.present && !in_range)
        valid ? append(job_.unsettled, pixel.index) : write_no_data(pixel.index);
      any |= pixel.present &= in_range;
    }
    if (!__any_sync(kAllLanes, any)) return false;

    for_each_dimension([&](int d) {
      float low = INFINITY, high = -INFINITY;
#pragma unroll
      for (const Pixel& pixel : pixels_) {
        if (pixel.present) low = fminf(low, pixel.from_centre[d]), high = fmaxf(high, pixel.from_centre[d]);
      }
      low = warp_min(low), high = warp_max(high);
      const float centre = (low + high) / 2;
      if (lane() == 0)
        work_.centre[d] = centre, work_.half_width[d] = fmaxf(high - centre, centre - low) * kShrink;
#pragma unroll
      for (Pixel& pixel : pixels_) {
        const float arm = pixel.present ? pixel.from_centre[d] - centre : 0;
        pixel.from_centre[d] = -2 * arm;
        pixel.squared_arm += arm * arm;
      }
    });
    return true;
  }

  // Adds the square of how far beyond the box a distance from its centre reaches, in units of kShrink².
  __device__ __forceinline__ void add_outside(int d, float distance, float& sum) const {
    const float outside = __saturatef(fmaf(distance, kShrink, -work_.half_width[d]));
    sum = fmaf(outside, outside, sum);
  }
  __device__ __forceinline__ static float gap_of(float sum, float bias) {
    return fmaf(sum, 1 / (kShrink * kShrink), bias);
  }

  // The gap between the boxes, and the squared distance between their centres.
  __device__ __forceinline__ float2 group_gap(int group, float bias) const {
    float sum = 0, squared = 0;
    const auto add = [&](int d, float centre, float half_width) {
      const float apart = centre - work_.centre[d];
      add_outside(d, fabsf(apart) - half_width, sum);
      squared = fmaf(apart, apart, squared);
    };
#pragma unroll(kUnrolled / 2)
    for (int d = 0; d < kDimensions; d += 2) {
      const float4 two = __ldg(network_.boxes + d / 2 * network_.groups + group);
      add(d, two.x, two.y), add(d + 1, two.z, two.w);
    }
    return {gap_of(sum, bias), squared};
  }

  // Fills Workspace::classes(), and returns the nearest group.
  __device__ __forceinline__ int rank_classes() {
    for (int c = lane(); c < network_.classes; c += kWarp)
      work_.classes()[c] = {__float_as_int(kNoCut), __float_as_int(kNoCut)};
    __syncwarp();
    float nearest = INFINITY;
    int nearest_group = 0;
    for (int group = lane(); group < network_.groups; group += kWarp) {
      const int c = network_.group_class[group];
      const auto [gap, squared] = group_gap(group, network_.bias[c]);
      atomicMin(&work_.classes()[c].x, __float_as_int(squared));
      atomicMin(&work_.classes()[c].y, __float_as_int(gap));
      if (squared < nearest) nearest = squared, nearest_group = group;
    }
    __syncwarp();
    return from_lane_with_least(nearest, nearest_group);
  }

  __device__ static int from_lane_with_least(float key, int value) {
    return __shfl_sync(kAllLanes, value, __ffs(int(__ballot_sync(kAllLanes, key == warp_min(key)))) - 1);
  }

  // The nearest class not yet dealt with that could matter, or −1. Those that cannot are bounded and put
  // aside.
  __device__ __forceinline__ int nearest_class() {
    const float negligible = lowest_ + margins_.visit + network_.log2_largest_class;
    float least = INFINITY;
    int nearest = -1;
    for (int c = lane(); c < network_.classes; c += kWarp) {
      const float remoteness = __int_as_float(work_.classes()[c].x),
                  gap = __int_as_float(work_.classes()[c].y);
      if (gap < negligible && remoteness < least) least = remoteness, nearest = c;
    }
    nearest = from_lane_with_least(least, nearest);
    if (nearest >= 0 && nearest % kWarp == lane()) work_.classes()[nearest].x = __float_as_int(INFINITY);
    if (nearest < 0) bound_unvisited();
    __syncwarp();
    return nearest;
  }

  __device__ __forceinline__ void bound_unvisited() {
    float gap = INFINITY, sum = 0;
    const auto for_each_gap = [&](auto visit) {
      for (int c = lane(); c < network_.classes; c += kWarp) {
        if (__int_as_float(work_.classes()[c].x) < INFINITY) visit(__int_as_float(work_.classes()[c].y));
      }
    };
    for_each_gap([&](float each) { gap = fminf(gap, each); });
    gap = warp_min(gap);
    for_each_gap([&](float each) { sum += fast_exp2(gap - each); });
    sum = warp_sum(sum) * 1.02F;
#pragma unroll
    for (Pixel& pixel : pixels_) {
      const float nearest = bounds::exp2_above(network_.log2_largest_class - gap + pixel.unit());
      pixel.ranking.rival = fmaxf(pixel.ranking.rival, nearest);
      pixel.ranking.dropped += nearest * sum;
    }
  }

  // `start` is the group to begin with, if it is of this class: starting near brings the cut down early.
  __device__ __forceinline__ void search_class(int c, int start) {
    const int first = network_.first_group[c], count = network_.first_group[c + 1] - first;
    const int rotation = start >= first && start < first + count ? start - first : 0;
    // The first class sets the cut as it goes, so a second sweep could not tell what the first had taken.
    const bool adapts = start >= 0;
    float rest = 0;
    done_ = 0, evaluated_ = false;
    cut_ = fminf(lowest_ + margins_.first, kNoCut);
#pragma unroll 1
    for (int round = adapts; round < 2; ++round) {
      rest = sweep(first, count, rotation, network_.bias[c], adapts);
      const bool too_weak = !evaluated_ && rest < -lowest_ - margins_.visit;
      if (round == 1 || margins_.contender <= margins_.first || too_weak || !contends(rest)) break;
      find_lowest();
      done_ = cut_;
      cut_ = fmaxf(cut_, fminf(lowest_ + margins_.contender, kNoCut));
    }
    if (evaluated_) find_lowest();
#pragma unroll
    for (Pixel& pixel : pixels_) {
      if (job_.out.probabilities && pixel.present)
        job_.out.probabilities[c * job_.plane() + pixel.index] = __log2f(pixel.density) - pixel.shift;
      pixel.ranking.add(c, pixel.density, bounds::exp2_above(rest + pixel.unit()));
      pixel.density = 0;
    }
  }

  __device__ __forceinline__ bool contends(float rest) const {
    bool any = false;
#pragma unroll
    for (const Pixel& pixel : pixels_) {
      any |= pixel.present &&
             pixel.density + bounds::exp2_above(rest + pixel.unit()) > 0.97F * pixel.ranking.best;
    }
    return __any_sync(kAllLanes, any);
  }

  __device__ __forceinline__ void find_lowest() {
    float worst = -INFINITY;
#pragma unroll
    for (const Pixel& pixel : pixels_) {
      if (pixel.present)
        worst = fmaxf(worst, pixel.unit() - bounds::log2_above(fmaxf(pixel.ranking.best, pixel.density)));
    }
    lowest_ = warp_max(worst);
  }

  // Evaluates the patterns whose gap is from done_ up to cut_, and returns a bound on the score of those
  // beyond.
  __device__ __forceinline__ float sweep(int first, int count, int rotation, float bias, bool adapts) {
    int queued = 0;
    skipped_ = waiting_ = 0;
    for (int base = 0; base < count; base += kWarp) {
      const int turned = base + lane() + rotation, group = first + (turned < count ? turned : turned - count);
      bool waiting = base + lane() < count;
      const float gap = waiting ? group_gap(group, bias).x : 0;
      for (unsigned near = 1; near;) {
        near = __ballot_sync(kAllLanes, waiting && gap < cut_ + margins_.group);
        if (near) {
          const int next = __ffs(int(near)) - 1;
          waiting &= lane() != next;
          queued = enqueue(__shfl_sync(kAllLanes, group, next), bias, queued);
        } else if (waiting) {
          skipped_ = fmaf(kWarp, fast_exp2(cut_ - gap), skipped_);
        }
        const bool last = !near && base + kWarp >= count;
        if (queued < kWarp && (queued == 0 || !last)) continue;
        if (last && !adapts && !evaluated_ && done_ == 0 && margins_.visit < margins_.first) {
          const float whole = score_of(skipped_ + waiting_);
          if (whole < -lowest_ - margins_.visit) return whole;
        }
        evaluated_ = true;
        const int taken = lesser(queued, kWarp);
        evaluate(work_.queue + (queued -= taken), taken, bias);
        if (adapts) lower_cut();
      }
    }
    return score_of(skipped_);
  }

  // Of the lanes' shares, in units of 2^−cut_. The 2% covers the rounding of their sum, and the constant what
  // underflowed in it.
  __device__ __forceinline__ float score_of(float share) const {
    return bounds::log2_above(warp_sum(share) * 1.02F + 1e-30F) - cut_;
  }

  __device__ __forceinline__ void lower_cut() {
    find_lowest();
    const float cut = fminf(cut_, lowest_ + margins_.contender);
    skipped_ *= fast_exp2(cut - cut_);
    cut_ = cut;
  }

  // Queues the patterns of a group that are due, and returns the queue's new length.
  __device__ __forceinline__ int enqueue(int group, float bias, int queued) {
    float sum = 0;
    for_each_coordinate(group, lane(),
                        [&](int d, float value) { add_outside(d, fabsf(value - work_.centre[d]), sum); });
    const float gap = gap_of(sum, bias);
    const bool due = gap >= done_ && gap < cut_;
    const unsigned all_due = __ballot_sync(kAllLanes, due);
    if (due) work_.queue[queued + __popc(all_due & ((1U << lane()) - 1))] = group * kWarp + lane();
    const float bound = fast_exp2(cut_ - gap);
    if (gap >= cut_) skipped_ += bound;
    if (due) waiting_ += bound;
    __syncwarp();
    return queued + __popc(all_due);
  }

  // Adds up to 32 patterns to the pixels' densities. Expanding the distances around the box's centre takes
  // one FMA a dimension and rounds little.
  __device__ __forceinline__ void evaluate(const int* patterns, int count, float bias) {
    const unsigned pattern = patterns[lesser(lane(), count - 1)];
    float squared = lane() < count ? bias : kNoCut;
    for_each_coordinate(pattern / kWarp, pattern % kWarp, [&](int d, float value) {
      const float from_centre = value - work_.centre[d];
      work_.stage[d][lane()] = from_centre;
      squared = fmaf(from_centre, from_centre, squared);
    });
    work_.stage[kDimensions][lane()] = squared;
    __syncwarp();

    float sums[kPixels] = {};
#pragma unroll 1
    for (int first = 0; first < count; first += kTogether) add_kernels(first, sums);
#pragma unroll
    for (int k = 0; k < kPixels; ++k) pixels_[k].density += sums[k];
    __syncwarp();
  }

  __device__ __forceinline__ void add_kernels(int first, float (&sums)[kPixels]) {
    const auto row = [&](int d, float(&values)[kTogether]) {
#pragma unroll
      for (int i = 0; i < kTogether; i += 4) {
        const float4 four = *reinterpret_cast<const float4*>(&work_.stage[d][first + i]);
        values[i] = four.x, values[i + 1] = four.y, values[i + 2] = four.z, values[i + 3] = four.w;
      }
    };
    float distances[kPixels][kTogether];
#pragma unroll
    for (auto& of_pixel : distances) row(kDimensions, of_pixel);
    for_each_dimension([&](int d) {
      float values[kTogether];
      row(d, values);
#pragma unroll
      for (int k = 0; k < kPixels; ++k) {
#pragma unroll
        for (int i = 0; i < kTogether; ++i)
          distances[k][i] = fmaf(pixels_[k].from_centre[d], values[i], distances[k][i]);
      }
    });

    float added[kPixels];
#pragma unroll
    for (int k = 0; k < kPixels; ++k) added[k] = kernel_sum(pixels_[k].shift, distances[k]);
    // A much nearer pattern has come: the unit follows it, so that densities neither overflow nor underflow.
    if (__any_sync(kAllLanes, fmaxf(added[0], added[kPixels - 1]) > 0x1p24F)) {
      static_assert(kPixels == 2);
#pragma unroll
      for (int k = 0; k < kPixels; ++k) {
        if (!(added[k] > 0x1p24F)) continue;
        Pixel& pixel = pixels_[k];
        float shift = pixel.shift;
#pragma unroll
        for (const float distance : distances[k]) shift = fminf(shift, floorf(distance));
        const float factor = fast_exp2(shift - pixel.shift);
        sums[k] *= factor, pixel.density *= factor, pixel.ranking.scale(factor);
        added[k] = kernel_sum(pixel.shift = shift, distances[k]);
      }
    }
#pragma unroll
    for (int k = 0; k < kPixels; ++k) sums[k] += added[k];
  }

  __device__ __forceinline__ static float kernel_sum(float shift, const float (&distances)[kTogether]) {
    float sum = fast_exp2(shift - distances[0]);
#pragma unroll
    for (int i = 1; i < kTogether; ++i) sum += fast_exp2(shift - distances[i]);
    return sum;
  }

  __device__ __forceinline__ bool conclude(const Pixel& pixel) const {
    const float error = bounds::density_error(network_.shape, sqrtf(pixel.squared_length),
                                              sqrtf(pixel.squared_arm), pixel.unit() + 1, kKernelError) +
                        score_error(pixel.shift);
    if (!pixel.ranking.write_if_proven(network_, job_, pixel.index, pixel.unit(), error)) return false;
    if (!job_.out.probabilities) return true;
    float* const scores = job_.out.probabilities + pixel.index;
    const auto density = [&](int c) {
      const bool visited = __int_as_float(work_.classes()[c].x) == INFINITY;
      return visited ? fast_exp2(scores[c * job_.plane()] + pixel.shift) : 0;
    };
    float total = 0;
    for (int c = 0; c < network_.classes; ++c) total += density(c);
    for (int c = 0; c < network_.classes; ++c) scores[c * job_.plane()] = density(c) / total;
    return true;
  }

  __device__ void write_no_data(uint32_t pixel) const {
    job_.out.labels[pixel] = network_.nodata_code;
    if (job_.out.confidence) job_.out.confidence[pixel] = NAN;
    for (int c = 0; job_.out.probabilities && c < network_.classes; ++c)
      job_.out.probabilities[c * job_.plane() + pixel] = NAN;
  }

  const NetworkView& network_;
  const SearchJob& job_;
  Workspace<kDimensions>& work_;
  const Margins margins_;
  Pixel pixels_[kPixels];
  float lowest_ = INFINITY;  // minus the lowest of the pixels' winning scores so far
  float done_ = 0, cut_ = 0;
  bool evaluated_ = false;  // some of the class being searched
  // This lane's shares of the bounds on the patterns beyond the cut, and on those queued, in units of
  // 2^−cut_.
  float skipped_ = 0, waiting_ = 0;
};

// A block is one warp, so that none waits for a slower leaf.
template <int kDimensions>
__global__ __launch_bounds__(kWarp, kDimensions <= 8 ? 20 : 1) void search_leaves(const NetworkView network,
                                                                                  const SearchJob job,
                                                                                  Margins margins) {
  extern __shared__ __align__(16) std::byte shared[];
  const int leaf = int(
      network.orders_pixels() ? job.turns[kTurnCounters + blockIdx.x / 2] * 2 + blockIdx.x % 2 : blockIdx.x);
  WarpSearch<kDimensions>(network, job, *reinterpret_cast<Workspace<kDimensions>*>(shared), leaf, margins)
      .run();
}

template <size_t kChoice = 0>
void launch(const NetworkView& network, const SearchJob& job, const Stream& stream) {
  constexpr int kDimensions = kPaddedDimensions[kChoice];
  if constexpr (kChoice + 1 < kPaddedDimensions.size()) {
    if (network.padded != kDimensions) return launch<kChoice + 1>(network, job, stream);
  }
  const int leaves = Tile::count(job.cols, job.rows) * (Tile::kPixels / kLeafPixels);
  const float more = network.shape.crowding();
  const Margins margins = job.demands.posteriors ? Margins{17.5F + more, 17.5F + more, 17.5F + more, 4}
                                                 : Margins{0.3F, 5 + more, 13 + more, 2};
  stream.launch(search_leaves<kDimensions>, leaves, kWarp, Workspace<kDimensions>::bytes(network.classes),
                network, job, margins);
}

}  // namespace

void search(const NetworkView& network, const SearchJob& job, const Stream& stream) {
  stream.clear(job.doubts, 1);
  stream.clear(job.unsettled, 1);
  if (network.orders_pixels()) order_pixels(network, job, stream);
  launch(network, job, stream);
  recheck(network, job, stream);
}

}  // namespace nephos::gpu
