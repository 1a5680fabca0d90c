#include "gpu/texture.cuh"

#include <algorithm>
#include <bit>

namespace nephos::gpu {
namespace {

constexpr int kThreads = 256;

// A row of blocks for each row of pixels; rows take the dimension that has no small limit.
dim3 blocks_for(int cols, int rows) { return dim3(rows, divide_up(cols, kThreads)); }
__device__ int2 position() { return {int(blockIdx.y * kThreads + threadIdx.x), int(blockIdx.x)}; }

template <class T>
__global__ void quantise_band(BandView<T> band, Quantiser quantise, Rect rect, Level* out) {
  const auto [x, y] = position();
  if (x < rect.cols) out[size_t(y) * rect.cols + x] = quantise(band(rect.x + x, rect.y + y));
}

template <class T>
__global__ void sample_band(BandView<T> band, Grid grid, float* out) {
  const auto [x, y] = position();
  if (x < grid.cols)
    out[size_t(y) * grid.cols + x] = pixel_feature(band(grid.x + x * grid.step, grid.y + y * grid.step));
}

__global__ void fill_no_data(Grid grid, float* out) {
  const auto [x, y] = position();
  if (x < grid.cols) out[size_t(y) * grid.cols + x] = NAN;
}

size_t histogram_planes(const FeatureGroup& group) { return std::popcount(group.needs.bits >> kTermCount); }

size_t sum_planes(const Plan& plan) {
  size_t most = 0;
  for (const FeatureGroup& group : plan.groups) {
    most =
        greater(most, histogram_planes(group) + (group.directions.size() > 1 ? group.outputs.size() + 1 : 0));
  }
  return most;
}

}  // namespace

Texture::Texture(const Plan& plan, const Stream& stream) : plan_(plan), stream_(stream) {
  std::vector<FeatureGroup::Output> outputs;
  for (const FeatureGroup& group : plan.groups)
    outputs.insert(outputs.end(), group.outputs.begin(), group.outputs.end());
  outputs_.upload(outputs, stream);
  for (const auto& [band, steps] : plan.recipe.uneven) bands_[band].cuts.upload(steps.cuts, stream);
  histograms_.run_steps.upload(plan.runs.steps, stream);
  histograms_.count_bits.upload(plan.count_bits, stream);
  std::vector<int64_t> steps(plan.count_bits.size());
  std::transform(plan.count_bits.begin() + 1, plan.count_bits.end(), plan.count_bits.begin(), steps.begin(),
                 std::minus());
  histograms_.count_steps.upload(steps, stream);
  stream.wait();
}

size_t Texture::bytes_per_pixel(const Plan& plan) {
  return plan.recipe.bands().size() * (sizeof(double) + 1 + sizeof(Level)) + 2 * sizeof(uint16_t);
}

size_t Texture::bytes_per_sample(const Plan& plan) {
  return plan.recipe.features.size() * sizeof(float) + sum_planes(plan) * sizeof(double);
}

void Texture::load(const Block& block, const Grid& grid) {
  block_ = &block;
  grid_ = grid;
  padded_ = grid.extent().padded(plan_.recipe.reach());
  uploaded_ = Rect{block.rect.x, padded_.y, block.rect.cols, padded_.rows}.cropped(block.rect);
  const ptrdiff_t first = block.rect.index(uploaded_.x, uploaded_.y);
  for (const int band : plan_.recipe.bands()) {
    block.visit(band, [&](const auto& view) {
      bands_[band].stored.upload(std::as_bytes(std::span(view.stored + first, uploaded_.area())), stream_);
      if (view.mask) bands_[band].mask.upload({view.mask + first, uploaded_.area()}, stream_);
    });
  }
  for (const int band : plan_.recipe.textured_bands()) bands_[band].levels.reserve(padded_.area());
  sums_.reserve(sum_planes(plan_) * grid.size());
  features_.reserve(plan_.recipe.features.size() * grid.size());
}

void Texture::prepare(int band) {
  const DeviceBand& device = bands_.at(band);
  block_->visit(band, [&]<class T>(const BandView<T>& host) {
    const BandView<T> view{reinterpret_cast<const T*>(device.stored.data()),
                           host.mask ? device.mask.data() : nullptr, uploaded_, host.calibration};
    if (device.levels.data()) {
      stream_.launch(quantise_band<T>, blocks_for(padded_.cols, padded_.rows), kThreads, 0, view,
                     Quantiser{plan_.recipe.ranges.at(band), plan_.recipe.levels, device.cuts.data()},
                     padded_, device.levels.data());
    }
    for (const Plan::Pixel& pixel : plan_.pixels) {
      if (pixel.band != band) continue;
      stream_.launch(sample_band<T>, blocks_for(grid_.cols, grid_.rows), kThreads, 0, view, grid_,
                     features_.data() + pixel.plane * grid_.size());
    }
  });
}

const float* Texture::extract(size_t histogram_memory) {
  for (const int band : plan_.recipe.bands()) prepare(band);
  const FeatureGroup::Output* outputs = outputs_.data();
  for (const FeatureGroup& group : plan_.groups) {
    run(group, outputs, histogram_memory);
    outputs += group.outputs.size();
  }
  return features_.data();
}

void Texture::run(const FeatureGroup& group, const FeatureGroup::Output* outputs, size_t histogram_memory) {
  if (group.directions.empty()) {
    for (const FeatureGroup::Output& output : group.outputs) {
      stream_.launch(fill_no_data, blocks_for(grid_.cols, grid_.rows), kThreads, 0, grid_,
                     features_.data() + output.plane * grid_.size());
    }
  }
  Pass pass{{bands_.at(group.band).levels.data(), padded_, plan_.recipe.levels}, {}, grid_, {}};
  double* plane = sums_.data();
  for (int sum = kTermCount; sum < kSumCount; ++sum) {
    if (!group.needs.has(sum)) continue;
    pass.histogram_sums[sum - kTermCount] = plane;
    plane += grid_.size();
  }
  for (const PairWindow& window : group.directions) {
    pass.window = window;
    for (const HistogramSums& sums : group.histograms)
      slide_histogram(pass, sums, histograms_, histogram_memory, stream_);
    if (group.of_runs) sum_runs(pass, plan_.runs.pitch, histograms_, histogram_memory, stream_);
    box_features(pass,
                 {group.needs, outputs, int(group.outputs.size()), &window == &group.directions.front(),
                  &window == &group.directions.back(), plane, features_.data()},
                 stream_);
  }
}

}  // namespace nephos::gpu
