#include "gpu/backend.h"

#include <algorithm>
#include <optional>

#include "core/parallel.h"
#include "gpu/committee.cuh"
#include "gpu/network.cuh"
#include "gpu/texture.cuh"

namespace nephos::gpu {
namespace {

__global__ void gather_features(const float* features, size_t plane, const uint32_t* pixels, float* out) {
  out[size_t(blockIdx.x) * blockDim.x + threadIdx.x] = features[threadIdx.x * plane + pixels[blockIdx.x]];
}

// Computes a grid's features in pieces of whole rows, and leaves them on the device for a predictor. State
// holds the device memory for one piece.
template <class State>
class FeatureStage {
 public:
  FeatureStage(const Recipe& recipe, const Options& options)
      : plan(recipe), stream(options.device), options_(options) {
    cudaFuncAttributes any_kernel{};
    check(cudaFuncGetAttributes(&any_kernel,
                                gather_features));  // fails now if the GPU is too old for this build
  }

  // Calls work(state, features, piece, first_row) for each piece.
  template <class Work>
  void run(const Block& block, const Grid& grid, size_t other_bytes_per_sample, Work work) {
    stream.select_device();
    const size_t row_bytes = size_t(block.rect.cols) * grid.step * Texture::bytes_per_pixel(plan) +
                             grid.cols * (Texture::bytes_per_sample(plan) + other_bytes_per_sample);
    for (int row = 0; row < grid.rows;) {
      const int left = grid.rows - row, most = int(std::clamp<size_t>(options_.memory / row_bytes, 1, left));
      const Grid piece = grid.part({0, row, grid.cols, divide_up(left, divide_up(left, most))});
      try {
        if (!state_) state_.emplace(plan, stream);
        state_->texture.load(block, piece);
        const float* features = nullptr;
        stream.timed(options_.times ? &options_.times->texture_ms : nullptr,
                     [&] { features = state_->texture.extract(options_.memory / 2); });
        work(*state_, features, piece, row);
        row += piece.rows;
      } catch (const OutOfMemory&) {
        state_.reset();
        options_.memory /= 2;
        if (options_.memory < row_bytes / 2) throw;
      }
    }
  }

  // Copies a piece's planes into those of the whole grid.
  template <class T>
  void download(T* to, const T* from, size_t planes, const Grid& grid, const Grid& piece, int row) const {
    for (size_t plane = 0; to && plane < planes; ++plane) {
      stream.copy(to + plane * grid.size() + size_t(row) * grid.cols, from + plane * piece.size(),
                  piece.size());
    }
  }

  const Plan plan;
  const Stream stream;

 private:
  Options options_;
  std::optional<State> state_;
};

struct TextureState {
  TextureState(const Plan& plan, const Stream& stream) : texture(plan, stream) {}
  Texture texture;
};

class GpuExtractor : public Extractor {
 public:
  GpuExtractor(const Recipe& recipe, const Options& options) : stage_(recipe, options) {}

  void extract(const Block& block, const Grid& grid, float* out) override {
    stage_.run(block, grid, 0, [&](TextureState&, const float* features, const Grid& piece, int row) {
      stage_.download(out, features, stage_.plan.recipe.features.size(), grid, piece, row);
      stage_.stream.wait();
    });
  }

 private:
  FeatureStage<TextureState> stage_;
};

__global__ void project_features(const double* axes, const float* features, int count, size_t plane,
                                 float* out) {
  const size_t pixel = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (pixel < plane)
    project(axes + blockIdx.y * (count + 1), features + pixel, plane, count,
            out + blockIdx.y * plane + pixel);
}

class GpuNetwork : public NetworkClassifier {
 public:
  GpuNetwork(const Model& model, const Rejection& rejection, const Options& options)
      : network_(model, rejection),
        stage_(model.recipe, options),
        device_network_(network_, stage_.stream),
        times_(options.times) {
    axes_.upload(model.pnn().projection.axes, stage_.stream);
    stage_.stream.wait();
  }

  void evaluate(const Block& block, const Rect& rect, const NetworkOutput& out) override {
    const Grid grid = Grid::of(rect);
    const size_t words = 4 + (out.tallies ? sizeof(bounds::Tally) / sizeof(float) : 0) +
                         (out.probabilities ? network_.classes : 0) +
                         (axes_.data() ? network_.dimensions : 0);
    stage_.run(
        block, grid, words * sizeof(float),
        [&](State& state, const float* features, const Grid& piece, int row) {
          const size_t size = piece.size(), tiles = Tile::count(piece.cols, piece.rows);
          if (axes_.data()) {
            stage_.stream.launch(project_features, dim3(divide_up<size_t>(size, 256), network_.dimensions),
                                 256, 0, axes_.data(), features, int(stage_.plan.recipe.features.size()),
                                 size, state.coordinates.reserve(size * network_.dimensions));
            features = state.coordinates.data();
          }
          const SearchJob job{
              features,
              piece.cols,
              piece.rows,
              {{state.labels.reserve(size), out.confidence ? state.confidence.reserve(size) : nullptr,
                out.probabilities ? state.probabilities.reserve(size * network_.classes) : nullptr},
               out.tallies ? state.tallies.reserve(size) : nullptr},
              network_.demands(network_.needs_posteriors(out)),
              state.doubts.reserve(size + 1),
              state.unsettled.reserve(size + 1),
              state.order.reserve(tiles * Tile::kPixels),
              state.turns.reserve(kTurnCounters + tiles * Tile::kPairs)};
          stage_.stream.timed(times_ ? &times_->network_ms : nullptr,
                              [&] { search(device_network_.view(), job, stage_.stream); });
          stage_.download(out.labels, job.out.labels, 1, grid, piece, row);
          stage_.download(out.confidence, job.out.confidence, 1, grid, piece, row);
          stage_.download(out.probabilities, job.out.probabilities, network_.classes, grid, piece, row);
          stage_.download(out.tallies, job.out.tallies, 1, grid, piece, row);
          settle_doubts(state, job, out, size_t(row) * grid.cols, grid.size());
        });
  }

 private:
  struct State : TextureState {
    using TextureState::TextureState;
    Buffer<uint16_t> labels, order;
    Buffer<float> coordinates, confidence, probabilities, doubtful_features;
    Buffer<bounds::Tally> tallies;
    Buffer<uint32_t> doubts, unsettled, turns;
  };

  // The host has the last word for both back ends, so that even a tie comes out the same.
  void settle_doubts(State& state, const SearchJob& job, const NetworkOutput& out, size_t first_pixel,
                     size_t plane) {
    constexpr size_t kBatch = 1 << 14;
    const Stream& stream = stage_.stream;
    const size_t dimensions = network_.dimensions;
    uint32_t count = 0;
    stream.copy(&count, job.unsettled, 1);
    stream.wait();
    for (size_t first = 0; first < count; first += kBatch) {
      std::vector<uint32_t> pixels(lesser(kBatch, count - first));
      std::vector<float> features(pixels.size() * dimensions);
      float* gathered = state.doubtful_features.reserve(kBatch * dimensions);
      stream.launch(gather_features, pixels.size(), int(dimensions), 0, job.features, job.plane(),
                    job.unsettled + 1 + first, gathered);
      stream.copy(pixels.data(), job.unsettled + 1 + first, pixels.size());
      stream.copy(features.data(), gathered, features.size());
      stream.wait();
      parallel_for(pixels.size(), [&](size_t i) {
        network_.classify_exactly({&features[i * dimensions], dimensions}, out, first_pixel + pixels[i],
                                  plane);
      });
    }
  }

  Network network_;
  FeatureStage<State> stage_;
  DeviceNetwork device_network_;
  Buffer<double> axes_;  // of the projection, if any
  KernelTimes* times_;
};

}  // namespace

Availability availability() {
  int devices = 0;
  const cudaError_t status = cudaGetDeviceCount(&devices);
  if (status == cudaSuccess) return {devices, ""};
  cudaGetLastError();
  if (status != cudaErrorInsufficientDriver) return {0, cudaGetErrorString(status)};
  return {0, text("no NVIDIA driver for CUDA ", CUDART_VERSION / 1000, " is installed")};
}

std::string device_name(int device) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device));
  return properties.name;
}

std::unique_ptr<Extractor> make_extractor(const Recipe& recipe, const Options& options) {
  return std::make_unique<GpuExtractor>(recipe, options);
}

std::unique_ptr<NetworkClassifier> make_classifier(const Model& model, const Rejection& rejection,
                                                   const Options& options) {
  return std::make_unique<GpuNetwork>(model, rejection, options);
}

std::unique_ptr<Classifier> make_predictor(const Model& model, const Rejection& rejection,
                                           const Options& options) {
  if (model.committee()) return make_committee(model, rejection, options);
  return make_classifier(model, rejection, options);
}

std::unique_ptr<Extractor> make_extractor(const Model& model, const Options& options) {
  return model.committee() ? make_committee_extractor(model, options) : make_extractor(model.recipe, options);
}

}  // namespace nephos::gpu
