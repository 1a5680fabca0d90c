#include "pipeline/training/scenes.h"

#include <algorithm>
#include <mutex>
#include <numeric>

#include "core/parallel.h"
#include "core/text.h"
#include "pipeline/band_matching.h"

namespace nephos {
namespace {

struct Cluster {
  Rect rect;
  std::span<size_t> numbers;  // of the pixels in it
};

Cluster cluster_of(const std::vector<ImagePixel>& pixels, std::span<size_t> numbers) {
  const auto [left, right] = std::ranges::minmax(numbers, {}, [&](size_t i) { return pixels[i].x; });
  const auto [top, bottom] = std::ranges::minmax(numbers, {}, [&](size_t i) { return pixels[i].y; });
  return {{pixels[left].x, pixels[top].y, pixels[right].x - pixels[left].x + 1,
           pixels[bottom].y - pixels[top].y + 1},
          numbers};
}

// Halves it wherever the halves have less to read. Returns how many pixels that is.
size_t split(const std::vector<ImagePixel>& pixels, const Cluster& whole, Radius reach,
             std::vector<Cluster>& parts) {
  constexpr size_t kOverhead = 4096;  // of a part, in pixels
  const Rect rect = whole.rect;
  const size_t together = rect.padded(reach).area() + kOverhead, before = parts.size();
  if (greater(rect.cols, rect.rows) > greater(2 * reach.x, 64)) {
    const auto middle = std::partition(whole.numbers.begin(), whole.numbers.end(), [&](size_t i) {
      return rect.cols > rect.rows ? pixels[i].x < rect.x + rect.cols / 2
                                   : pixels[i].y < rect.y + rect.rows / 2;
    });
    size_t apart = split(pixels, cluster_of(pixels, {whole.numbers.begin(), middle}), reach, parts);
    apart += split(pixels, cluster_of(pixels, {middle, whole.numbers.end()}), reach, parts);
    if (apart < together) return apart;
  }
  parts.resize(before);
  parts.push_back(whole);
  return together;
}

}  // namespace

Scenes::Scenes(std::vector<Opener> images, std::vector<std::shared_ptr<LabelFile>> labels, size_t memory,
               bool force, std::optional<ModelInput> input)
    : images_(std::move(images)),
      labels_(std::move(labels)),
      memory_(memory),
      force_(force),
      input_(input ? *input : input_of(*images_.front()())) {
  if (labels_.size() > 1 && labels_.size() != size())
    fail("There are ", labels_.size(), " label files for ", size(),
         " images: give one for all, or one for each");
  for (const auto& file : labels_) files_.insert(files_.end(), file->files.begin(), file->files.end());
  if (has_labels()) labels_.resize(size(), labels_.front());
  for (size_t image = 0; image < size(); ++image) {
    const auto source = open(image);
    all_files_ &= !source->files.empty();
    files_.insert(files_.end(), source->files.begin(), source->files.end());
    names_.push_back(source->name);
    places_.push_back({Placement(*source), source->bounds});
    if (!std::isnan(source->validity.nodata)) input_.nodata = source->validity.nodata;
    input_.keep_fill = source->validity.keep_fill;
  }
}

std::vector<Rect> Scenes::bounds() const {
  std::vector<Rect> all;
  for (const SameGround::Image& place : places_) all.push_back(place.bounds);
  return all;
}

std::shared_ptr<Source> Scenes::open(size_t image) const {
  static std::mutex one_at_a_time;  // the opener reads an application's parameters
  const std::scoped_lock lock(one_at_a_time);
  auto source = images_[image]();
  std::vector<int> bands(input_.bands);
  std::iota(bands.begin(), bands.end(), 1);
  match_bands(input_, bands, "the first training image", *source, force_);
  source->validity.keep_fill |= keep_fill_;
  return source;
}

void Scenes::for_each_image(const std::function<void(size_t, size_t)>& work) const {
  // Pipelines in memory may share filters. Each thread needs room for the widest window's rows.
  const size_t threads = omp_get_max_threads();
  if (all_files_ && size() >= 2 * threads && memory_ / threads >= size_t{16} << 20) {
    return parallel_for(size(), [&](size_t image) { work(image, memory_ / threads); });
  }
  for (size_t image = 0; image < size(); ++image) work(image, memory_);
}

void Scenes::for_each_strip(const std::vector<ImagePixel>& pixels, const std::vector<int>& bands,
                            Radius reach, size_t own_bytes,
                            const std::function<StripWork(size_t)>& start) const {
  std::vector<std::vector<size_t>> by_image(size());
  for (size_t i = 0; i < pixels.size(); ++i) by_image[pixels[i].image].push_back(i);
  for_each_image([&](size_t image, size_t memory) {
    std::vector<size_t>& order = by_image[image];
    if (order.empty()) return;
    std::ranges::sort(order, {}, [&](size_t i) { return pixels[i].y; });
    const auto source = open(image);
    const size_t row_bytes = source->bounds.cols * (source->bytes_per_pixel(bands) + own_bytes);
    const int halo = 2 * reach.y,
              rows = greater(int(lesser<size_t>(memory / 2 / row_bytes, INT32_MAX / 2)) - halo, halo + 1);
    const StripWork work = start(memory / 2);
    Block block;
    for (auto first = order.begin(); first != order.end();) {
      const auto end =
          std::find_if(first, order.end(), [&](size_t i) { return pixels[i].y >= pixels[*first].y + rows; });
      const Cluster strip = cluster_of(pixels, {first, end});
      std::vector<Cluster> parts;
      any_order_ ? void(split(pixels, strip, reach, parts)) : parts.push_back(strip);
      for (const auto& [rect, numbers] : parts) {
        source->read(rect.padded(reach), bands, block);
        work(block, rect, numbers);
      }
      first = end;
    }
  });
}

std::vector<float> Scenes::features(const std::vector<Sample>& samples, const Recipe& recipe) const {
  const size_t dimensions = recipe.features.size();
  std::vector<float> table(samples.size() * dimensions);
  const std::vector<ImagePixel> pixels = pixels_of(samples);
  const PointTexture unloaded(recipe);
  for_each_strip(pixels, recipe.bands(), recipe.reach(), sizeof(Level) * recipe.bands().size(),
                 [&](size_t /*memory*/) {
                   std::vector scratches(omp_in_parallel() ? 1 : omp_get_max_threads(),
                                         PointTexture::Scratch(recipe.levels));
                   return [&, texture = unloaded, scratches](const Block& block, const Rect& rect,
                                                             std::span<const size_t> numbers) mutable {
                     texture.load(block, rect);
                     parallel_for(numbers.size(), [&](size_t k) {
                       const size_t i = numbers[k];
                       texture.extract(pixels[i].x, pixels[i].y, &table[i * dimensions],
                                       scratches[omp_get_thread_num()]);
                     });
                   };
                 });
  return table;
}

SampledSums Scenes::sums(const std::vector<ImagePixel>& pixels, const Spectrum& spectrum,
                         const std::vector<Scale>& scales) const {
  SampledSums tables = make_sampled_sums(spectrum, scales, int(pixels.size()));
  const int reach = reach_of(scales);
  for_each_strip(pixels, spectrum.band_numbers(), {reach, reach}, 0, [&](size_t memory) {
    const std::shared_ptr sampler = cpu::make_window_sampler(spectrum, scales, memory);
    return [&, sampler](const Block& block, const Rect& rect, std::span<const size_t> numbers) {
      std::vector<cpu::WindowSampler::Point> points;
      for (const size_t i : numbers) points.push_back({pixels[i].x, pixels[i].y, int(i)});
      sampler->sample(block, rect, points, tables);
    };
  });
  return tables;
}

}  // namespace nephos
