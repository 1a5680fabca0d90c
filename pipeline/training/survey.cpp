#include "pipeline/training/survey.h"

#include <algorithm>
#include <mutex>

#include "core/text.h"
#include "pipeline/compatibility.h"

namespace nephos {
namespace {

class ImageSurvey {
 public:
  ImageSurvey(Source& source, Overlay& overlay, const BandsRead& bands, int image)
      : source_(source), overlay_(overlay), read_(bands), bands_(bands.numbers), image_(image) {}

  // `probe` gets each block.
  void run(size_t memory, const std::function<void(const Block&)>& probe) {
    const Rect bounds = source_.bounds, block = source_.file_block.cropped(bounds);
    const size_t bytes = lesser(memory / 16, size_t{8} << 20);
    // Labels are painted in whole rows, and the image is read in whole blocks.
    const size_t wanted = bytes / (bounds.cols * greater(source_.bytes_per_pixel(bands_), sizeof(int32_t)));
    const int unit = block.rows <= 1024 ? block.rows : 1;
    for (const Rect& strip :
         bounds.tiles(bounds.cols, greater(int(lesser<size_t>(wanted, bounds.rows)) / unit, 1) * unit)) {
      if (!overlay_.paint(strip, codes_)) codes_.clear();
      for_each_run(strip, strip, [&](const Run& run) { drawn[run.code] += run.length(); });
      const std::span points = Overlay::in_rows(overlay_.points, strip);
      std::vector<int> lacking(points.size());
      for (const Rect& window : windows(block, strip, bytes / source_.bytes_per_pixel(bands_))) {
        source_.read(window, bands_, block_);
        probe(block_);
        add_window(strip, points, lacking);
      }
      if (!codes_.empty()) overlay_.note_used(strip, codes_);
      for_each_run(strip, strip, [&](const Run& run) { pixels[run.code] += run.length(), areas_.add(run); });
      for (size_t i = 0; i < points.size(); ++i) {
        ++drawn[points[i].run.code];
        if (lacking[i] > read_.may_lack) continue;
        ++pixels[points[i].run.code];
        labelled.points.push_back(points[i].run);
        overlay_.used[points[i].shape] = true;
      }
    }
    labelled.areas = areas_.runs();
  }

  LabelledPixels labelled;
  std::map<int, double> pixels, drawn;
  PixelSampler ground{Survey::kGroundPixels};
  std::map<int, PixelSampler> of_class;
  std::map<int, RangeSampler> ranges;
  std::map<int, std::string> types;

 private:
  // Unlabels the block's pixels that lack too many bands, and counts those that each point lacks.
  void add_window(const Rect& strip, std::span<const Overlay::Claim> points, std::vector<int>& lacking) {
    const Rect window = block_.rect;
    std::vector<Run> runs;
    for_each_run(strip, window, [&](const Run& run) { runs.push_back(run); });
    lacking_.assign(runs.empty() ? 0 : window.area(), 0);
    for (const int band : bands_) {
      ranges[band].add(block_, band, image_);
      types[band] = pixel_type(block_.bands.at(band));
      block_.visit(band, [&](const auto view) {
        for (const Run& run : runs) {
          for (size_t at = window.index(run.x, run.y), end = at + run.length(); at < end; ++at)
            lacking_[at] += std::isnan(view[at]);
        }
        for (size_t i = 0; i < points.size(); ++i) {
          const Run& point = points[i].run;
          lacking[i] += window.contains(point.x, point.y) && std::isnan(view(point.x, point.y));
        }
      });
    }
    for (const Run& run : runs) {
      for (int x = run.x; x < run.end; ++x) {
        if (lacking_[window.index(x, run.y)] > read_.may_lack)
          codes_[strip.index(x, run.y)] = Overlay::kUnlabelled;
      }
    }
    for (const Overlay::Claim& point : points) {
      if (window.contains(point.run.x, point.run.y)) runs.push_back(point.run);
    }
    for (const Run& run : runs)
      of_class.try_emplace(run.code, Survey::kClassPixels).first->second.add(block_, read_, image_, run);
    for (int y = window.y; y < window.bottom(); ++y)
      ground.add(block_, read_, image_, {y, window.x, window.right(), 0});
  }

  // Those in a part of the strip.
  template <class Use>
  void for_each_run(const Rect& strip, const Rect& part, Use use) const {
    for (int y = part.y; !codes_.empty() && y < part.bottom(); ++y) {
      const int32_t* row = &codes_[strip.index(0, y)];
      for (int x = part.x, end = x; x < part.right(); x = end) {
        while (end < part.right() && row[end] == row[x]) ++end;
        if (row[x] != Overlay::kUnlabelled) use(Run{y, x, end, row[x]});
      }
    }
  }

  Source& source_;
  Overlay& overlay_;
  const BandsRead& read_;
  const std::vector<int>& bands_;
  int image_;
  Block block_;
  std::vector<int32_t> codes_;     // of a strip; empty if it has no labels
  std::vector<uint16_t> lacking_;  // how many bands each labelled pixel of the block lacks
  RunSampler areas_;
};

}  // namespace

Survey::Survey(const Scenes& scenes, const BandsRead& read, const std::vector<ImagePixel>& probes)
    : labelled(scenes.size()), probed(probes.size() * read.numbers.size()) {
  const std::vector<int>& bands = read.numbers;
  std::vector<std::vector<size_t>> probes_of(scenes.size());
  for (size_t i = 0; i < probes.size(); ++i) probes_of[probes[i].image].push_back(i);
  std::map<const LabelFile*, std::vector<bool>> used;
  std::mutex merging;
  scenes.for_each_image([&](size_t image, size_t memory) {
    const auto source = scenes.open(image);
    source->require_bands(bands);
    const auto overlay = scenes.labels(image).over(*source);
    ImageSurvey own(*source, *overlay, read, int(image));
    own.run(memory, [&](const Block& block) {
      for (const size_t i : probes_of[image]) {
        for (size_t b = 0; b < bands.size() && block.rect.contains(probes[i].x, probes[i].y); ++b)
          block.visit(bands[b], [&](const auto view) {
            probed[i * bands.size() + b] = pixel_feature(view(probes[i].x, probes[i].y));
          });
      }
    });
    labelled[image] = std::move(own.labelled);

    const std::scoped_lock lock(merging);
    std::set<int> empty;
    for (const auto& [band, sampler] : own.ranges) {
      const std::optional<Range> range = sampler.range();
      if (!range) empty.insert(band);
      if (range && range->low < range->high && own.types[band] != "uint8")
        magnitudes[band].insert(magnitude(*range));
      ranges[band].merge(sampler);
      pixel_types[band].insert(own.types[band]);
    }
    if (empty.size() < bands.size()) empty_bands.merge(empty);
    ground.merge(own.ground);
    for (const auto& [code, sampler] : own.of_class)
      of_class.try_emplace(code, kClassPixels).first->second.merge(sampler);
    for (const auto& [code, count] : own.pixels) pixels[code] += count;
    for (const auto& [code, count] : own.drawn) drawn[code] += count;
    if (const auto size = pixel_size(*source)) pixel_sizes.insert(*size);
    std::vector<bool>& of_file = used.try_emplace(&scenes.labels(image), overlay->used).first->second;
    std::transform(of_file.begin(), of_file.end(), overlay->used.begin(), of_file.begin(), std::logical_or());
    contested += overlay->contested, met_fill |= source->met_fill();
  });
  for (const auto& [file, flags] : used)
    shapes += flags.size(), unused_shapes += std::count(flags.begin(), flags.end(), false);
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
