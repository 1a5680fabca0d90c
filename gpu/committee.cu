#include <optional>

#include "core/committee/stages/includes.h"
#include "gpu/committee.cuh"
#include "gpu/runtime.cuh"

namespace nephos::gpu {
namespace committee {

// A thread takes one cell.
using Floats = float;
using Ints = int32_t;
constexpr int kLanes = 1, kThreads = 128;

class Memory {
 public:
  void* reserve(size_t bytes) { return buffer_.reserve(bytes); }

 private:
  Buffer<std::byte> buffer_;
};

template <auto kStage, class... Arguments>
__global__ void __launch_bounds__(kThreads) run_stage(Rect rect, Arguments... arguments) {
  const int cell = int(blockIdx.x * kThreads + threadIdx.x), y = cell / rect.cols;
  if (y < rect.rows) kStage({rect.x + cell % rect.cols, rect.y + y, int(blockIdx.y)}, arguments...);
}

struct Device {
  template <auto kStage, class... Arguments>
  void run(const Rect& rect, int layers, const Arguments&... arguments) const {
    stream.launch(run_stage<kStage, Arguments...>, dim3(divide_up<size_t>(rect.area(), kThreads), layers),
                  kThreads, 0, rect, arguments...);
  }

  // The runtime has read pageable memory by the time that it returns.
  template <class T>
  void copy(T* to, const T* from, size_t count) const {
    stream.copy(to, from, count);
  }
  template <class T>
  const T* input(const T* values, size_t count, Memory& memory) const {
    T* uploaded = static_cast<T*>(memory.reserve(count * sizeof(T)));
    copy(uploaded, values, count);
    return uploaded;
  }
  template <class T>
  T* output(T* wanted, size_t count, Memory& memory) const {
    return wanted ? static_cast<T*>(memory.reserve(count * sizeof(T))) : nullptr;
  }
  template <class T>
  void fetch(T* to, const T* from, size_t count) const {
    if (to) copy(to, from, count), stream.wait();
  }
  void timed(const std::function<void()>& work) const {
    stream.timed(times ? &times->network_ms : nullptr, work);
  }

  const Stream& stream;
  KernelTimes* times;
};

#include "core/committee/stages/stages.h"

// Starts again with smaller pieces if the device has too little memory.
class GpuCommittee : public Classifier, public Extractor {
 public:
  GpuCommittee(const Model& model, const Rejection& rejection, const Options& options)
      : model_(model), rejection_(rejection), options_(options), stream_(options.device) {
    cudaFuncAttributes any_kernel{};  // fails now if the GPU is too old for this build
    check(cudaFuncGetAttributes(&any_kernel, run_stage<find_shares, Cells, Cells>));
  }

  void classify(const Block& block, const Rect& rect, const Classification& out) override {
    run([&](CommitteeEngine& engine) { engine.classify(block, rect, out); });
  }
  void extract(const Block& block, const Grid& grid, float* features) override {
    run([&](CommitteeEngine& engine) { engine.extract(block, grid, features); });
  }

 private:
  void run(const std::function<void(CommitteeEngine&)>& work) {
    constexpr size_t kLeastMemory = size_t{16} << 20;
    stream_.select_device();
    for (;; options_.memory /= 2) {
      try {
        if (!engine_) engine_.emplace(model_, rejection_, options_.memory, Device{stream_, options_.times});
        return work(*engine_);
      } catch (const OutOfMemory&) {
        engine_.reset();
        if (options_.memory <= kLeastMemory) throw;
      }
    }
  }

  Model model_;
  Rejection rejection_;
  Options options_;
  Stream stream_;
  std::optional<CommitteeEngine> engine_;
};

}  // namespace committee

std::unique_ptr<Classifier> make_committee(const Model& model, const Rejection& rejection,
                                           const Options& options) {
  return std::make_unique<committee::GpuCommittee>(model, rejection, options);
}

std::unique_ptr<Extractor> make_committee_extractor(const Model& model, const Options& options) {
  return std::make_unique<committee::GpuCommittee>(model, Rejection(), options);
}

}  // namespace nephos::gpu
