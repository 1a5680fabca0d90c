#include "pipeline/training/survey.h"

#include <algorithm>
#include <mutex>

#include "core/text.h"
#include "pipeline/compatibility.h"

namespace nephos {
namespace {

class EmptyOverlay : public Overlay {
  RunRows areas(const Rect& rect) override { return {rect.y, {}, std::vector<size_t>(rect.rows + 1)}; }
};

// Finds out which labelled pixels of an image are valid.
class LabelSurvey {
 public:
  LabelSurvey(Source& source, Overlay& overlay, const BandsRead& bands, int image)
      : source_(source), overlay_(overlay), read_(bands), image_(image) {}

  // If there is a `look`, it gets every block of the image. Otherwise only the labelled ones are read.
  void run(size_t memory, const std::function<void(const Block&)>& look) {
    const Rect bounds = source_.bounds, file_block = source_.file_block.cropped(bounds);
    const size_t bytes = lesser(memory / 16, size_t{8} << 20),
                 pixel_bytes = source_.bytes_per_pixel(read_.numbers);
    // Labels come in whole rows, and the image is read in whole blocks.
    const size_t wanted = bytes / (bounds.cols * greater(pixel_bytes, sizeof(int32_t)));
    const int unit = file_block.rows <= 1024 ? file_block.rows : 1;
    Block block;
    for (const Rect& strip :
         bounds.tiles(bounds.cols, greater(int(lesser<size_t>(wanted, bounds.rows)) / unit, 1) * unit)) {
      start(strip);
      for (const Rect& window :
           look ? windows(file_block, strip, bytes / pixel_bytes) : labelled_windows(strip)) {
        source_.read(window, read_.numbers, block);
        if (look) look(block);
        add(block);
      }
      finish();
    }
    labelled.areas = kept_.runs();
  }

  LabelledPixels labelled;
  std::map<int, double> pixels, drawn;
  std::map<int, PixelSampler> of_class;

 private:
  void start(const Rect& strip) {
    areas_ = overlay_.areas(strip);
    points_ = Overlay::in_rows(overlay_.points, strip.y, strip.bottom());
    runs_ = areas_.runs;
    for (const Overlay::Claim& point : points_) runs_.push_back(point.run);
    firsts_.assign(1, 0);
    for (const Run& run : runs_)
      drawn[run.code] += run.length(), firsts_.push_back(firsts_.back() + run.length());
    lacking_.assign(firsts_.back(), 0);
  }

  std::vector<Rect> labelled_windows(const Rect& strip) const {
    constexpr int kSide = 128;
    std::set<std::pair<int, int>> tiles;
    for (const Run& run : runs_) {
      for (int column = run.x / kSide; column * kSide < run.end; ++column)
        tiles.emplace(run.y / kSide, column);
    }
    std::vector<Rect> all;
    for (const auto& [row, column] : tiles)
      all.push_back(Rect{column * kSide, row * kSide, kSide, kSide}.cropped(strip));
    return all;
  }

  void add(const Block& block) {
    const Rect window = block.rect;
    const auto add_run = [&](size_t i) {
      const Run& whole = runs_[i];
      const Run run{whole.y, greater(whole.x, window.x), lesser(whole.end, window.right()), whole.code};
      if (run.length() <= 0 || !window.contains(run.x, run.y)) return;
      uint16_t* lacking = &lacking_[firsts_[i] + run.x - whole.x];
      for (const int band : read_.numbers) {
        block.visit(band, [&](const auto view) {
          for (int k = 0; k < run.length(); ++k)
            lacking[k] += std::isnan(view[window.index(run.x + k, run.y)]);
        });
      }
      of_class.try_emplace(run.code, Survey::kClassPixels).first->second.add(block, read_, image_, run);
    };
    for (size_t i = areas_.starts[window.y - areas_.top]; i < areas_.starts[window.bottom() - areas_.top];
         ++i)
      add_run(i);
    for (size_t i = areas_.runs.size(); i < runs_.size(); ++i) add_run(i);
  }

  // Keeps the pixels that lack few enough bands.
  void finish() {
    RunRows valid{areas_.top};
    for (int y = areas_.top; y < areas_.bottom(); ++y, valid.end_row()) {
      for (size_t i = areas_.starts[y - areas_.top]; i < areas_.starts[y + 1 - areas_.top]; ++i) {
        for (int x = runs_[i].x; x < runs_[i].end; ++x) {
          if (lacking_[firsts_[i] + x - runs_[i].x] <= read_.may_lack)
            valid.append({y, x, x + 1, runs_[i].code});
        }
      }
    }
    overlay_.note_used(valid);
    for (const Run& run : valid.runs) pixels[run.code] += run.length(), kept_.add(run);
    for (size_t i = 0; i < points_.size(); ++i) {
      if (lacking_[firsts_[areas_.runs.size() + i]] > read_.may_lack) continue;
      ++pixels[points_[i].run.code];
      labelled.points.push_back(points_[i].run);
      overlay_.used[points_[i].shape] = true;
    }
  }

  Source& source_;
  Overlay& overlay_;
  const BandsRead& read_;
  int image_;
  RunSampler kept_;
  // Of one strip:
  RunRows areas_;
  std::span<const Overlay::Claim> points_;
  std::vector<Run> runs_;          // those of the areas, and then the points
  std::vector<size_t> firsts_;     // where each run starts in `lacking_`
  std::vector<uint16_t> lacking_;  // how many bands each labelled pixel lacks
};

// Samples of the values of one image, or of several.
struct ValueSamples {
  PixelSampler ground{Overview::kGroundPixels};
  std::map<int, RangeSampler> ranges;
  std::map<int, std::string> types;

  void add(const Block& block, const BandsRead& read, int image) {
    const Rect rect = block.rect;
    for (const int band : read.numbers)
      ranges[band].add(block, band, image), types[band] = pixel_type(block.bands.at(band));
    for (int y = rect.y; y < rect.bottom(); ++y) ground.add(block, read, image, {y, rect.x, rect.right(), 0});
  }

  void merge_into(ValueSamples& all, Overview& overview) const {
    std::set<int> empty;
    for (const auto& [band, sampler] : ranges) {
      const std::optional<Range> range = sampler.range();
      if (!range) empty.insert(band);
      if (range && range->low < range->high && types.at(band) != "uint8")
        overview.magnitudes[band].insert(magnitude(*range));
      all.ranges[band].merge(sampler);
      overview.pixel_types[band].insert(types.at(band));
    }
    if (empty.size() < ranges.size()) overview.empty_bands.merge(empty);
    all.ground.merge(ground);
  }
};

}  // namespace

Survey::Survey(const Scenes& scenes, const BandsRead& read, const std::vector<ImagePixel>& probes,
               const Overview* known)
    : Overview(known ? *known : Overview()), labelled(scenes.size()) {
  const std::vector<int>& bands = read.numbers;
  probed.resize(probes.size() * bands.size());
  std::vector<std::vector<size_t>> probes_of(scenes.size());
  for (size_t i = 0; i < probes.size(); ++i) probes_of[probes[i].image].push_back(i);
  std::map<const LabelFile*, std::vector<bool>> used;
  ValueSamples all_values;
  std::mutex merging;
  scenes.for_each_image([&](size_t image, size_t memory) {
    const auto source = scenes.open(image);
    source->require_bands(bands);
    const LabelFile* labels = scenes.has_labels() ? &scenes.labels(image) : nullptr;
    const auto overlay = labels ? labels->over(*source) : std::make_unique<EmptyOverlay>();
    ValueSamples values;
    const std::function look = [&](const Block& block) {
      values.add(block, read, int(image));
      for (const size_t i : probes_of[image]) {
        for (size_t b = 0; b < bands.size() && block.rect.contains(probes[i].x, probes[i].y); ++b)
          block.visit(bands[b], [&](const auto view) {
            probed[i * bands.size() + b] = pixel_feature(view(probes[i].x, probes[i].y));
          });
      }
    };
    LabelSurvey own(*source, *overlay, read, int(image));
    own.run(memory, known ? nullptr : look);
    labelled[image] = std::move(own.labelled);

    const std::scoped_lock lock(merging);
    for (const auto& [code, sampler] : own.of_class)
      of_class.try_emplace(code, kClassPixels).first->second.merge(sampler);
    for (const auto& [code, count] : own.pixels) pixels[code] += count;
    for (const auto& [code, count] : own.drawn) drawn[code] += count;
    std::vector<bool>& of_file = used.try_emplace(labels, overlay->used).first->second;
    std::transform(of_file.begin(), of_file.end(), overlay->used.begin(), of_file.begin(), std::logical_or());
    contested += overlay->contested;
    if (known) return;
    values.merge_into(all_values, *this);
    if (const auto size = pixel_size(*source)) pixel_sizes.insert(*size);
    met_fill |= source->met_fill();
  });
  for (const auto& [file, flags] : used)
    shapes += flags.size(), unused_shapes += std::count(flags.begin(), flags.end(), false);
  if (known) return;
  ground = all_values.ground.pixels();
  for (const auto& [band, sampler] : all_values.ranges) ranges[band] = sampler.range();
  values = std::make_shared<std::map<int, RangeSampler>>(std::move(all_values.ranges));
}

void Survey::report(const Scenes& scenes, const Log& log) const {
  if (contested > 0)
    log.warning(text(contested, " pixels lie in areas of more than one class and are left out"));
  if (pixels.empty()) fail("No valid pixel is labelled: ", scenes.labels(0).why_empty(*scenes.open(0)));
  if (unused_shapes > 0) {
    log.warning(
        text(unused_shapes, " of the ", shapes,
             " labels give no pixel: they lie outside the images, on invalid pixels or on another class"));
  }
  for (size_t image = 0; image < scenes.size(); ++image) {
    if (labelled[image].areas.empty() && labelled[image].points.empty())
      log.warning("An image has no valid labelled pixel: " +
                  scenes.labels(image).why_empty(*scenes.open(image)));
  }
}

}  // namespace nephos
