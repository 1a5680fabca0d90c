#include "pipeline/training/scenes.h"

#include <algorithm>
#include <mutex>

#include "core/parallel.h"
#include "core/text.h"
#include "pipeline/fit.h"

namespace nephos {
namespace {

bool is_valid(const Block& block, const std::vector<int>& bands, const Run& point) {
  bool valid = true;
  for (const int band : bands)
    block.visit(band, [&](const auto view) { valid &= !std::isnan(view(point.x, point.y)); });
  return valid;
}

void append_runs(const Block& block, const std::vector<int>& bands, std::vector<int32_t>& codes,
                 std::vector<Run>& runs) {
  for (const int band : bands) {
    block.visit(band, [&](const auto view) {
      for (size_t at = 0; at < codes.size(); ++at) {
        if (codes[at] != Overlay::kUnlabelled && std::isnan(view[at])) codes[at] = Overlay::kUnlabelled;
      }
    });
  }
  const Rect rect = block.rect;
  for (int y = rect.y; y < rect.bottom(); ++y) {
    const int32_t* row = &codes[rect.index(rect.x, y)];
    for (int x = 0, end = 0; x < rect.cols; x = end) {
      while (end < rect.cols && row[end] == row[x]) ++end;
      if (row[x] != Overlay::kUnlabelled) runs.push_back({y, rect.x + x, rect.x + end, row[x]});
    }
  }
}

}  // namespace

Scenes::Scenes(size_t count, Opener open, std::vector<std::shared_ptr<LabelFile>> labels, size_t memory)
    : count_(count), open_(std::move(open)), labels_(std::move(labels)), memory_(memory) {
  if (labels_.size() != 1 && labels_.size() != count) {
    fail("There are ", labels_.size(), " label files for ", count,
         " images: give one for all, or one for each");
  }
  for (const auto& file : labels_) files_.insert(files_.end(), file->files.begin(), file->files.end());
  labels_.resize(count, labels_.front());
  for (size_t image = 0; image < count; ++image) {
    const auto source = open_(image);
    const int bands = greater(source->band_count - source->alpha_bands, 1);
    if (image > 0 && bands != band_count_)
      fail(source->name, " has ", bands, " bands, but the first image has ", band_count_);
    band_count_ = bands;
    all_files_ &= !source->files.empty();
    files_.insert(files_.end(), source->files.begin(), source->files.end());
  }
}

std::shared_ptr<Source> Scenes::open(size_t image) const {
  static std::mutex one_at_a_time;  // the opener reads an application's parameters
  const std::scoped_lock lock(one_at_a_time);
  return open_(image);
}

void Scenes::for_each_image(const std::function<void(size_t, size_t)>& work) const {
  // Pipelines in memory may share filters. Each thread needs room for the widest window's rows.
  const size_t threads = omp_get_max_threads();
  if (all_files_ && count_ >= 2 * threads && memory_ / threads >= size_t{16} << 20) {
    return parallel_for(count_, [&](size_t image) { work(image, memory_ / threads); });
  }
  for (size_t image = 0; image < count_; ++image) work(image, memory_);
}

Scenes::Survey Scenes::survey(const std::vector<int>& bands, const std::vector<int>& range_bands,
                              const Log& log) const {
  Survey survey;
  survey.labelled.resize(count_);
  std::mutex merging;
  size_t contested = 0, unplaced = 0;
  for_each_image([&](size_t image, size_t memory) {
    const auto source = open(image);
    source->require_bands(bands);
    const auto overlay = labels_[image]->over(*source);
    std::ranges::stable_sort(overlay->points, {}, &Run::y);
    LabelledPixels& labelled = survey.labelled[image];
    std::map<int, RangeSampler> ranges;
    std::map<int, std::string> types;
    for (const int band : range_bands) types[band] = pixel_type(*source, band);
    Block block;
    std::vector<int32_t> codes;
    auto point = overlay->points.begin();
    for (const Rect& strip : strips(*source, bands, lesser(memory / 16, size_t{8} << 20))) {
      const bool painted = overlay->paint(strip, codes);
      const auto point_is_here = [&] { return point != overlay->points.end() && point->y < strip.bottom(); };
      if (!painted && !point_is_here() && range_bands.empty()) continue;
      source->read(strip, bands, block);
      for (const int band : range_bands) ranges[band].add(block, band, int(image));
      if (painted) append_runs(block, bands, codes, labelled.areas);
      for (; point_is_here(); ++point) {
        if (is_valid(block, bands, *point)) labelled.points.push_back(*point);
      }
    }
    const std::scoped_lock lock(merging);
    for (const auto& [band, sampler] : ranges) {
      survey.ranges[band].merge(sampler);
      const auto range = types[band] == "uint8" ? std::nullopt : sampler.range();
      if (range && range->low < range->high) survey.magnitudes[band].insert(magnitude(*range));
    }
    for (const auto& [band, type] : types) survey.pixel_types[band].insert(type);
    if (const auto size = pixel_size(*source)) survey.pixel_sizes.insert(*size);
    contested += overlay->contested;
    unplaced += overlay->unplaced;
  });

  for (const int band : range_bands) {
    if (!survey.ranges[band].range()) fail("Band ", band, " has no valid pixel: leave it out with -bands");
  }
  if (contested > 0)
    log.warning(text(contested, " pixels lie in areas of more than one class and are left out"));
  if (unplaced > 0)
    log.warning(text(unplaced, " shapes reach beyond where an image's CRS is defined and are left out"));
  const auto is_empty = [](const LabelledPixels& in) { return in.areas.empty() && in.points.empty(); };
  if (std::ranges::all_of(survey.labelled, is_empty))
    fail("No valid pixel is labelled: ", labels_.front()->why_empty(*open(0)));
  for (size_t image = 0; image < count_; ++image) {
    if (is_empty(survey.labelled[image]))
      log.warning("An image has no valid labelled pixel: " + labels_[image]->why_empty(*open(image)));
  }
  return survey;
}

std::vector<float> Scenes::features(const std::vector<Sample>& samples, const Recipe& recipe,
                                    PointTexture::Mode mode) const {
  const size_t dimensions = recipe.features.size();
  std::vector<float> table(samples.size() * dimensions);
  std::vector<std::vector<size_t>> by_image(count_);
  for (size_t i = 0; i < samples.size(); ++i) by_image[samples[i].image].push_back(i);
  const PointTexture unloaded(recipe, mode);

  for_each_image([&](size_t image, size_t memory) {
    std::vector<size_t>& order = by_image[image];
    if (order.empty()) return;
    std::ranges::sort(order, {}, [&](size_t i) { return samples[i].y; });
    const auto source = open(image);
    const size_t row_bytes = source->bounds.cols * (source->bytes_per_pixel(recipe.bands()) +
                                                    sizeof(Level) * recipe.bands().size());
    const int halo = 2 * recipe.reach().y,
              rows = greater(int(lesser<size_t>(memory / 2 / row_bytes, INT32_MAX / 2)) - halo, halo + 1);
    PointTexture texture = unloaded;
    std::vector<PointTexture::Scratch> scratches(omp_in_parallel() ? 1 : omp_get_max_threads(),
                                                 PointTexture::Scratch(recipe.levels));
    Block block;
    for (auto first = order.begin(); first != order.end();) {
      const auto end = std::find_if(first, order.end(),
                                    [&](size_t i) { return samples[i].y >= samples[*first].y + rows; });
      const auto [left, right] =
          std::ranges::minmax(std::span(first, end), {}, [&](size_t i) { return samples[i].x; });
      const Rect rect{samples[left].x, samples[*first].y, samples[right].x - samples[left].x + 1,
                      samples[end[-1]].y - samples[*first].y + 1};
      source->read(rect.padded(recipe.reach()), recipe.bands(), block);
      texture.load(block, rect);
      parallel_for(end - first, [&](size_t k) {
        const size_t i = first[ptrdiff_t(k)];
        texture.extract(samples[i].x, samples[i].y, &table[i * dimensions], scratches[omp_get_thread_num()]);
      });
      first = end;
    }
  });
  return table;
}

}  // namespace nephos
