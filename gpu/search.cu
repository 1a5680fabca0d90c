// A warp takes 8×8 pixels, two to a lane, and visits the classes from the nearest. It evaluates the patterns
// whose gap to the box around its features could matter beside the winners so far, and bounds the others. A
// pixel left in doubt is evaluated against every pattern, and if still in doubt is left to the host.
#include "gpu/network.cuh"
#include "gpu/warp.cuh"

#include <cstdlib>

namespace nephos::gpu {
namespace {

constexpr int kSide = 8, kPixels = kSide * kSide / kWarp;
constexpr int kTogether = 8;            // patterns whose distances are accumulated at once
constexpr float kKernelError = 2e-6F;   // fast_exp2(), a few times over for changes of unit
constexpr float kNoCut = 1e28F;         // still less than the gap to a filler pattern
constexpr float kLargestShift = 0x1p21F;  // farther out, the rounding error is so large that nothing is concluded

// The best two densities of a pixel, as classes come in.
struct Ranking {
  float best = 0, runner_up = 0, total = 0;
  int winner = 0;

  __device__ void add(int c, float density) {
    runner_up = fmaxf(runner_up, fminf(best, density));
    winner = density > best ? c : winner;
    best = fmaxf(best, density);
    total += density;
  }
  __device__ void scale(float factor) { best *= factor, runner_up *= factor, total *= factor; }
};

// A warp's part of the shared memory.
struct Workspace {
  float* stage;     // [dimension][lane]: −2(p − centre), then |p − centre|² + bias
  float2* box;      // around the pixels' features
  float* centre;    // of the box
  int* queue;       // patterns on their way to the stage
  int* remoteness;  // of each class not yet visited, as the bits of a float

  __host__ __device__ static int words(const NetworkView& network) {
    return round_up((network.dimensions + 1) * kWarp + 3 * network.dimensions + 2 * kWarp + network.classes, 4);
  }
  __device__ Workspace(float* memory, int dimensions)
      : stage(memory),
        box(reinterpret_cast<float2*>(stage + (dimensions + 1) * kWarp)),
        centre(reinterpret_cast<float*>(box + dimensions)),
        queue(reinterpret_cast<int*>(centre + dimensions)),
        remoteness(queue + 2 * kWarp) {}
};

// kCapacity is at least the number of dimensions. Up to 32 they are kept in registers.
template <int kCapacity>
class WarpSearch {
 public:
  __device__ WarpSearch(const NetworkView& network, const SearchJob& job, Workspace work, int left, int top, float margin)
      : network_(network), job_(job), work_(work), plane_(size_t(job.cols) * job.rows), margin_(margin) {
#pragma unroll
    for (int k = 0; k < kPixels; ++k) {
      const int x = left + lane() % kSide, y = top + lane() / kSide + k * (kWarp / kSide);
      pixels_[k].index = uint32_t(y) * job.cols + x;
      pixels_[k].present = x < job.cols && y < job.rows;
    }
  }

  __device__ __forceinline__ void run() {
    if (!load()) return;
    rank_classes();
    for (int visited = 0; visited < network_.classes; ++visited) search_class(nearest_class(), visited == 0);
#pragma unroll
    for (Pixel& pixel : pixels_) {
      const bool proven = !pixel.present || conclude(pixel);
      for (unsigned doubts = __ballot_sync(kAllLanes, !proven); doubts; doubts &= doubts - 1) {
        const int from = __ffs(int(doubts)) - 1;
        evaluate_everything(__shfl_sync(kAllLanes, pixel.index, from),
                            __shfl_sync(kAllLanes, pixel.shift + pixel.squared_arm, from));
      }
    }
  }

 private:
  struct Pixel {
    uint32_t index;
    bool present;
    float from_centre[kCapacity];
    float squared_length = 0, squared_arm = 0;  // from the origin, and from the box's centre
    float shift = kLargestShift;                // densities are in units of 2^−(shift + squared_arm)
    float density = 0;                          // of the class being searched
    Ranking ranking;
  };

  template <class Visit>
  __device__ __forceinline__ void for_each_dimension(Visit visit) const {
#pragma unroll(kCapacity <= 32 ? kCapacity : 1)
    for (int d = 0; d < kCapacity; ++d) {
      if (d >= network_.dimensions) return;
      visit(d);
    }
  }

  __device__ float coordinate(uint32_t pixel, int d) const {
    return kernel_units(job_.features[d * plane_ + pixel], network_.centre[d], network_.gain[d]);
  }
  __device__ float point(int group, int d, int member) const {
    return __ldg(network_.points + (size_t(group) * network_.dimensions + d) * kWarp + member);
  }

  // Reads the features and finds their box. Returns whether any pixel is left to search.
  __device__ __forceinline__ bool load() {
    bool any = false;
#pragma unroll
    for (Pixel& pixel : pixels_) {
      bool valid = true, tame = true;
      for_each_dimension([&](int d) {
        const float value = pixel.from_centre[d] = pixel.present ? coordinate(pixel.index, d) : 0;
        valid &= value == value;
        tame &= fabsf(value) < network_.tame;
        pixel.squared_length += value * value;
      });
      if (pixel.present && !tame) valid ? leave_to_host(pixel.index) : write_no_data(pixel.index);
      any |= pixel.present &= tame;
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
      if (lane() == 0) work_.box[d] = {low, high}, work_.centre[d] = centre;
#pragma unroll
      for (Pixel& pixel : pixels_) {
        const float arm = pixel.from_centre[d] = pixel.present ? pixel.from_centre[d] - centre : 0;
        pixel.squared_arm += arm * arm;
      }
    });
    return true;
  }

  // A class is as remote as the centre of its nearest group. The order only affects the time.
  __device__ __forceinline__ void rank_classes() {
    for (int c = lane(); c < network_.classes; c += kWarp) work_.remoteness[c] = __float_as_int(kNoCut);
    __syncwarp();
    float nearest = INFINITY;
    for (int group = lane(); group < network_.groups; group += kWarp) {
      float squared = 0;
      for_each_dimension([&](int d) {
        const float2 box = __ldg(network_.boxes + size_t(d) * network_.groups + group);
        const float difference = fmaf(box.x + box.y, 0.5F, -work_.centre[d]);
        squared = fmaf(difference, difference, squared);
      });
      atomicMin(work_.remoteness + network_.group_class[group], __float_as_int(squared));
      if (squared < nearest) nearest = squared, nearest_group_ = group;
    }
    nearest_group_ = from_lane_with_least(nearest, nearest_group_);
    __syncwarp();
  }

  __device__ static int from_lane_with_least(float key, int value) {
    return __shfl_sync(kAllLanes, value, __ffs(int(__ballot_sync(kAllLanes, key == warp_min(key)))) - 1);
  }

  __device__ __forceinline__ int nearest_class() {
    float least = INFINITY;
    int nearest = 0;
    for (int c = lane(); c < network_.classes; c += kWarp) {
      const float remoteness = __int_as_float(work_.remoteness[c]);
      if (remoteness < least) least = remoteness, nearest = c;
    }
    nearest = from_lane_with_least(least, nearest);
    __syncwarp();
    if (lane() == 0) work_.remoteness[nearest] = __float_as_int(INFINITY);
    __syncwarp();
    return nearest;
  }

  __device__ __forceinline__ void search_class(int c, bool first_class) {
    const int first = network_.first_group[c], count = network_.first_group[c + 1] - first;
    // Starting at the nearest group brings the cut down early.
    const int rotation = first_class && network_.group_class[nearest_group_] == c ? nearest_group_ - first : 0;
    const float bias = network_.bias[c];
    int queued = 0;
    skipped_ = 0;
    for (int base = 0; base < count; base += kWarp) {
      const int turned = base + lane() + rotation, group = first + (turned < count ? turned : turned - count);
      bool waiting = base + lane() < count;
      const float gap = waiting ? group_gap(group) + bias : 0;
      for (unsigned near; (near = __ballot_sync(kAllLanes, waiting && gap < cut_ + 3));) {
        const int next = __ffs(int(near)) - 1;
        waiting &= lane() != next;
        queued = enqueue(__shfl_sync(kAllLanes, group, next), bias, queued);
        if (queued >= kWarp) evaluate(work_.queue + (queued -= kWarp), kWarp, bias);
      }
      if (waiting) skip(gap, kWarp);
    }
    if (queued > 0) evaluate(work_.queue, queued, bias);

    const float skipped = warp_sum(skipped_), rest = skipped > 0 ? bounds::log2_above(skipped * 1.02F) - cut_ : bounds::kNothing;
    dropped_ = job_.demands.posteriors ? bounds::add_scores(dropped_, rest) : fmaxf(dropped_, rest);
#pragma unroll
    for (Pixel& pixel : pixels_) {
      if (job_.out.probabilities && pixel.present) {
        job_.out.probabilities[c * plane_ + pixel.index] = __log2f(pixel.density) - pixel.shift;
      }
      pixel.ranking.add(c, pixel.density);
      pixel.density = 0;
    }
  }

  __device__ __forceinline__ float group_gap(int group) const {
    float gap = 0;
    for_each_dimension([&](int d) {
      const float2 theirs = __ldg(network_.boxes + size_t(d) * network_.groups + group), ours = work_.box[d];
      const float outside = fmaxf(fmaxf(theirs.x - ours.y, ours.x - theirs.y), 0);
      gap = fmaf(outside, outside, gap);
    });
    return gap;
  }

  // What underflows here is under 2^−126 of what the cut already allows, which no margin of error notices.
  __device__ void skip(float gap, float patterns) { skipped_ = fmaf(patterns, fast_exp2(cut_ - gap), skipped_); }

  // Queues the patterns of a group that are within the cut, and returns the queue's new length.
  __device__ __forceinline__ int enqueue(int group, float bias, int queued) {
    float gap = bias;
    for_each_dimension([&](int d) {
      const float value = point(group, d, lane()), outside = value - fminf(fmaxf(value, work_.box[d].x), work_.box[d].y);
      gap = fmaf(outside, outside, gap);
    });
    const bool kept = gap < cut_;
    const unsigned all_kept = __ballot_sync(kAllLanes, kept);
    if (kept) work_.queue[queued + __popc(all_kept & ((1U << lane()) - 1))] = group * kWarp + lane();
    if (!kept) skip(gap, 1);
    __syncwarp();
    return queued + __popc(all_kept);
  }

  // Adds up to 32 patterns to the pixels' densities. Expanding the distances around the box's centre takes one
  // FMA a dimension and rounds little.
  __device__ __forceinline__ void evaluate(const int* patterns, int count, float bias) {
    const unsigned pattern = patterns[lesser(lane(), count - 1)];
    float squared = lane() < count ? bias : kNoCut;
    for_each_dimension([&](int d) {
      const float from_centre = point(pattern / kWarp, d, pattern % kWarp) - work_.centre[d];
      work_.stage[d * kWarp + lane()] = -2 * from_centre;
      squared = fmaf(from_centre, from_centre, squared);
    });
    work_.stage[network_.dimensions * kWarp + lane()] = squared;
    __syncwarp();

    float sums[kPixels] = {};
#pragma unroll 1
    for (int first = 0; first < count; first += kTogether) add_kernels(work_.stage + first, sums);
    float worst = 0;
#pragma unroll
    for (int k = 0; k < kPixels; ++k) {
      Pixel& pixel = pixels_[k];
      pixel.density += sums[k];
      const float deficit = pixel.shift + pixel.squared_arm - bounds::log2_above(fmaxf(pixel.ranking.best, pixel.density));
      worst = fmaxf(worst, pixel.present ? deficit + margin_ : 0);
    }
    const float cut = fminf(cut_, warp_max(worst));
    skipped_ *= fast_exp2(cut - cut_);
    cut_ = cut;
    __syncwarp();
  }

  __device__ __forceinline__ void add_kernels(const float* staged, float (&sums)[kPixels]) {
    const auto row = [&](int d, float (&values)[kTogether]) {
#pragma unroll
      for (int i = 0; i < kTogether; i += 4) {
        const float4 four = *reinterpret_cast<const float4*>(staged + d * kWarp + i);
        values[i] = four.x, values[i + 1] = four.y, values[i + 2] = four.z, values[i + 3] = four.w;
      }
    };
    float distances[kPixels][kTogether];
#pragma unroll
    for (auto& of_pixel : distances) row(network_.dimensions, of_pixel);
    for_each_dimension([&](int d) {
      float values[kTogether];
      row(d, values);
#pragma unroll
      for (int k = 0; k < kPixels; ++k) {
#pragma unroll
        for (int i = 0; i < kTogether; ++i) distances[k][i] = fmaf(pixels_[k].from_centre[d], values[i], distances[k][i]);
      }
    });

#pragma unroll
    for (int k = 0; k < kPixels; ++k) {
      Pixel& pixel = pixels_[k];
      float sum = kernel_sum(pixel.shift, distances[k]);
      // A much nearer pattern has come: the unit follows it, so that densities neither overflow nor underflow.
      if (sum > 0x1p24F) {
        float shift = pixel.shift;
#pragma unroll
        for (const float distance : distances[k]) shift = fminf(shift, floorf(distance));
        const float factor = fast_exp2(shift - pixel.shift);
        sums[k] *= factor, pixel.density *= factor, pixel.ranking.scale(factor);
        sum = kernel_sum(pixel.shift = shift, distances[k]);
      }
      sums[k] += sum;
    }
  }

  __device__ __forceinline__ static float kernel_sum(float shift, const float (&distances)[kTogether]) {
    float sum = fast_exp2(shift - distances[0]);
#pragma unroll
    for (int i = 1; i < kTogether; ++i) sum += fast_exp2(shift - distances[i]);
    return sum;
  }

  __device__ __forceinline__ bool conclude(const Pixel& pixel) const {
    const float unit = pixel.shift + pixel.squared_arm;
    const float error = bounds::density_error(network_.shape, sqrtf(pixel.squared_length), sqrtf(pixel.squared_arm), unit + 1, kKernelError);
    if (!write_if_proven(pixel.index, pixel.ranking, bounds::exp2_above(dropped_ + unit), unit, error)) return false;
    for (int c = 0; job_.out.probabilities && c < network_.classes; ++c) {
      float& score = job_.out.probabilities[c * plane_ + pixel.index];
      score = fminf(fast_exp2(score + pixel.shift) / pixel.ranking.total, 1);
    }
    return true;
  }

  __device__ bool write_if_proven(uint32_t pixel, const Ranking& ranking, float dropped, float unit, float error) const {
    const auto verdict = bounds::judge({ranking.best, ranking.total, ranking.runner_up + dropped, dropped, unit, error}, job_.demands);
    if (verdict == bounds::kInDoubt) return false;
    job_.out.labels[pixel] = verdict == bounds::kUnknown ? network_.unknown_code : network_.codes[ranking.winner];
    if (job_.out.confidence) job_.out.confidence[pixel] = ranking.best / ranking.total;
    return true;
  }

  // The whole warp on one pixel, a pattern to a lane. `unit` is roughly the nearest squared distance.
  __device__ __forceinline__ void evaluate_everything(uint32_t pixel, float unit) const {
    __syncwarp();
    float squared_length = 0;
    for (int d = lane(); d < network_.dimensions; d += kWarp) {
      const float value = work_.centre[d] = coordinate(pixel, d);
      squared_length += value * value;
    }
    __syncwarp();
    Ranking ranking;
    for (int c = 0; c < network_.classes; ++c) {
      float density = 0;
      for (int group = network_.first_group[c]; group < network_.first_group[c + 1]; ++group) {
        float squared = network_.bias[c];
        for_each_dimension([&](int d) {
          const float difference = point(group, d, lane()) - work_.centre[d];
          squared = fmaf(difference, difference, squared);
        });
        density += fast_exp2(unit - squared);
      }
      ranking.add(c, density = warp_sum(density));
      if (job_.out.probabilities && lane() == c % kWarp) job_.out.probabilities[c * plane_ + pixel] = density;
    }
    for (int c = lane(); job_.out.probabilities && c < network_.classes; c += kWarp) {
      job_.out.probabilities[c * plane_ + pixel] /= ranking.total;
    }

    const float nearest = unit - __log2f(ranking.total) + network_.shape.log2_patterns + 1;
    const float error = bounds::density_error(network_.shape, sqrtf(warp_sum(squared_length)), 0, nearest, kKernelError);
    const bool in_range = ranking.total > 0x1p-8F && ranking.total < 0x1p64F;
    if (lane() == 0 && !(in_range && write_if_proven(pixel, ranking, 0, unit, error))) leave_to_host(pixel);
  }

  __device__ void leave_to_host(uint32_t pixel) const { job_.doubts[1 + atomicAdd(job_.doubts, 1)] = pixel; }

  __device__ void write_no_data(uint32_t pixel) const {
    job_.out.labels[pixel] = network_.nodata_code;
    if (job_.out.confidence) job_.out.confidence[pixel] = NAN;
    for (int c = 0; job_.out.probabilities && c < network_.classes; ++c) job_.out.probabilities[c * plane_ + pixel] = NAN;
  }

  const NetworkView& network_;
  const SearchJob& job_;
  const Workspace work_;
  const size_t plane_;
  const float margin_;
  Pixel pixels_[kPixels];
  int nearest_group_ = 0;
  float cut_ = kNoCut;                // patterns with this gap or more are not evaluated
  float skipped_ = 0;                 // this lane's share of those in the current class, in units of 2^−cut_
  float dropped_ = bounds::kNothing;  // a bound on their score in earlier classes
};

template <int kCapacity>
__global__ __launch_bounds__(128) void search_squares(const NetworkView network, const SearchJob job, float margin) {
  extern __shared__ __align__(16) float shared[];
  const int warp = int(threadIdx.x) / kWarp, across = divide_up(job.cols, kSide);
  const int square = int(blockIdx.x * (blockDim.x / kWarp)) + warp;
  const Workspace work(shared + warp * Workspace::words(network), network.dimensions);
  WarpSearch<kCapacity>(network, job, work, square % across * kSide, square / across * kSide, margin).run();
}

}  // namespace

void search(const NetworkView& network, const SearchJob& job, const Stream& stream) {
  const size_t warp_bytes = Workspace::words(network) * sizeof(float);
  const int warps = int(lesser<size_t>((48 << 10) / warp_bytes, 4));
  const int squares = divide_up(job.cols, kSide) * divide_up(job.rows, kSide);
  const auto kernel = network.dimensions <= 8 ? search_squares<8> : network.dimensions <= 16 ? search_squares<16>
                      : network.dimensions <= 32 ? search_squares<32> : search_squares<kMaxModelFeatures>;
  const float margin = getenv("MARGIN") ? atof(getenv("MARGIN")) : job.demands.posteriors ? 16 : 10;
  stream.clear(job.doubts, 1);
  stream.launch(kernel, divide_up(squares, warps), warps * kWarp, warps * warp_bytes, network, job, margin);
}

}  // namespace nephos::gpu
