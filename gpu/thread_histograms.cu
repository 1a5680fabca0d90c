// Each thread slides its own histogram, in shared memory, down a segment of one column of windows.
#include "gpu/histogram.cuh"

namespace nephos::gpu {
namespace {

// Invalid pairs are counted too, in bin 0, which store() discounts. So no update needs a branch. The sums
// follow each update or, with kRecount, are taken over all the bins for each window.
template <bool kSquares, bool kRecount>
class Counter {
 public:
  // Many bins share a word in twos, so that more threads have room. Each thread has a bank of its own.
  static constexpr unsigned kPerWord = kRecount ? 1 : 2;

  __device__ Counter(const SlideJob& job, uint32_t* warp_storage)
      : job_(job), words_(warp_storage + threadIdx.x) {
    for (int bin = 0; bin < job.bins; bin += kPerWord) word(bin) = 0;
  }

  // Adds a row of pairs and, with kReplace, takes out another.
  template <bool kReplace>
  __device__ __forceinline__ void enter(const uint16_t* in, const uint16_t* out) {
    int done = enter_batches<kReplace, 20>(in, out, 0);
    done = enter_batches<kReplace, 10>(in, out, done);
    enter_batches<kReplace, 1>(in, out, enter_batches<kReplace, 4>(in, out, done));
  }

  __device__ void store(size_t sample) {
    if (kRecount) bits_ = 0, squares_ = 0;
#pragma unroll 8
    for (int bin = 0; kRecount && bin < job_.bins; ++bin) {
      bits_ += __ldg(job_.count_bits + word(bin));
      if (kSquares) squares_ += word(bin) * word(bin) << job_.doubled(bin);
    }
    const uint32_t invalid = count_in(word(0), 0), entries = job_.width() * job_.pass.window.anchors.rows;
    if (job_.bits) {
      job_.bits[sample] =
          double(__ldg(job_.count_bits + entries - invalid) - (bits_ - __ldg(job_.count_bits + invalid))) /
          kBitsUnit;
    }
    if (kSquares) job_.squares[sample] = double(squares_ - invalid * invalid);
  }

 private:
  __device__ __forceinline__ uint32_t& word(int bin) const { return words_[bin / kPerWord * kWarp]; }
  __device__ __forceinline__ static uint32_t one(int bin) { return 1U << bin % kPerWord * 16; }
  __device__ __forceinline__ static uint32_t count_in(uint32_t word, int bin) {
    return uint16_t(word >> bin % kPerWord * 16);
  }

  // No other thread touches these counts. The steps are atomic only because then none waits for the one
  // before. Returns where it stopped.
  template <bool kReplace, int kBatch>
  __device__ __forceinline__ int enter_batches(const uint16_t* in, const uint16_t* out, int first) {
#pragma unroll 1
    for (; first + kBatch <= job_.width(); first += kBatch) {
      int gains[kBatch], loses[kBatch];
      uint32_t more[kBatch], fewer[kBatch];
#pragma unroll
      for (int k = 0; k < kBatch; ++k)
        gains[k] = __ldg(in + first + k), loses[k] = kReplace ? __ldg(out + first + k) : 0;
#pragma unroll
      for (int k = 0; k < kBatch; ++k) {
        if (kReplace) fewer[k] = atomicSub(&word(loses[k]), one(loses[k]));
        more[k] = atomicAdd(&word(gains[k]), one(gains[k]));
      }
#pragma unroll
      for (int k = 0; !kRecount && k < kBatch; ++k) {
        if (kReplace) account(-1, loses[k], count_in(fewer[k], loses[k]) - 1);
        account(1, gains[k], count_in(more[k], gains[k]));
      }
    }
    return first;
  }

  // For a step between `count` and one more.
  __device__ __forceinline__ void account(int sign, int bin, uint32_t count) {
    bits_ += sign * __ldg(job_.count_steps + count);
    if (kSquares) squares_ += sign * ((2 * count + 1) << job_.doubled(bin));
  }

  const SlideJob& job_;
  uint32_t* words_;
  int64_t bits_ = 0;
  uint32_t squares_ = 0;
};

// A block is one warp, which takes 32 columns of one segment.
template <bool kSquares, bool kRecount>
__global__ __launch_bounds__(kWarp, 1) void slide(const SlideJob job) {
  extern __shared__ uint32_t words[];
  const Grid grid = job.pass.grid;
  const int height = job.pass.window.anchors.rows, across = divide_up(grid.cols, kWarp);
  const int column = int(blockIdx.x) % across * kWarp + int(threadIdx.x),
            first = int(blockIdx.x) / across * job.pass.segment_rows();
  if (column >= grid.cols) return;
  Counter<kSquares, kRecount> counter(job, words);
  int top = first * grid.step;
  for (int y = top; y < top + height; ++y) counter.template enter<false>(job.row(column, y), nullptr);
  for (int sample = first; sample < lesser(first + job.pass.segment_rows(), grid.rows); ++sample) {
    for (; top < sample * grid.step; ++top)
      counter.template enter<true>(job.row(column, top + height), job.row(column, top));
    counter.store(size_t(sample) * grid.cols + column);
  }
}

bool recounts(const SlideJob& job) { return job.bins <= 4 * job.width(); }

size_t warp_bytes(const SlideJob& job) {
  return divide_up<size_t>(job.bins, recounts(job) ? 1 : 2) * kWarp * sizeof(uint32_t);
}

}  // namespace

bool suits_threads(const SlideJob& job) {
  return !job.peak && job.width() <= 64 && warp_bytes(job) <= kSharedBytes &&
         fits_short_counts(job.pass.window.anchors);
}

void slide_by_threads(const SlideJob& job, const Stream& stream) {
  const bool recount = recounts(job);
  const auto kernel = job.squares ? (recount ? slide<true, true> : slide<true, false>)
                                  : (recount ? slide<false, true> : slide<false, false>);
  stream.launch(kernel, divide_up(job.pass.grid.cols, kWarp) * job.pass.segments(), kWarp, warp_bytes(job),
                job);
}

}  // namespace nephos::gpu
