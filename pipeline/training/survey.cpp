#include "pipeline/training/survey.h"

#include <algorithm>
#include <mutex>

#include "core/text.h"
#include "pipeline/compatibility.h"

namespace nephos {
namespace {

class ImageSurvey {
 public:
  ImageSurvey(Source& source, Overlay& overlay, const std::vector<int>& bands, int image)
      : source_(source), overlay_(overlay), bands_(bands), image_(image) {}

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
      for_each_run(strip, [&](const Run& run) { drawn[run.code] += run.length(); });
      const std::span points = Overlay::in_rows(overlay_.points, strip);
      std::vector<bool> invalid(points.size());
      for (const Rect& window : windows(block, strip, bytes / source_.bytes_per_pixel(bands_))) {
        source_.read(window, bands_, block_);
        probe(block_);
        for (const int band : bands_) add_band(band, strip, points, invalid);
      }
      if (!codes_.empty()) overlay_.note_used(strip, codes_);
      for_each_run(strip, [&](const Run& run) { pixels[run.code] += run.length(), areas_.add(run); });
      for (size_t i = 0; i < points.size(); ++i) {
        ++drawn[points[i].run.code];
        if (invalid[i]) continue;
        ++pixels[points[i].run.code];
        labelled.points.push_back(points[i].run);
        overlay_.used[points[i].shape] = true;
      }
    }
    labelled.areas = areas_.runs();
  }

  LabelledPixels labelled;
  std::map<int, double> pixels, drawn;
  std::map<int, RangeSampler> ranges;
  std::map<int, std::string> types;

 private:
  // Unlabels the pixels where it is invalid.
  void add_band(int band, const Rect& strip, std::span<const Overlay::Claim> points,
                std::vector<bool>& invalid) {
    const Rect window = block_.rect;
    ranges[band].add(block_, band, image_);
    types[band] = pixel_type(block_.bands.at(band));
    block_.visit(band, [&](const auto view) {
      for (int y = window.y; !codes_.empty() && y < window.bottom(); ++y) {
        int32_t* codes = &codes_[strip.index(window.x, y)];
        for (int x = 0; x < window.cols; ++x) {
          if (codes[x] != Overlay::kUnlabelled && std::isnan(view[window.index(window.x + x, y)]))
            codes[x] = Overlay::kUnlabelled;
        }
      }
      for (size_t i = 0; i < points.size(); ++i) {
        const Run& point = points[i].run;
        if (window.contains(point.x, point.y) && std::isnan(view(point.x, point.y))) invalid[i] = true;
      }
    });
  }

  template <class Use>
  void for_each_run(const Rect& strip, Use use) const {
    for (int y = strip.y; !codes_.empty() && y < strip.bottom(); ++y) {
      const int32_t* row = &codes_[strip.index(0, y)];
      for (int x = 0, end = 0; x < strip.cols; x = end) {
        while (end < strip.cols && row[end] == row[x]) ++end;
        if (row[x] != Overlay::kUnlabelled) use(Run{y, x, end, row[x]});
      }
    }
  }

  Source& source_;
  Overlay& overlay_;
  const std::vector<int>& bands_;
  int image_;
  Block block_;
  std::vector<int32_t> codes_;  // of a strip; empty if it has no labels
  RunSampler areas_;
};

}  // namespace

Survey::Survey(const Scenes& scenes, const std::vector<int>& bands, const std::vector<ImagePixel>& probes)
    : labelled(scenes.size()), probed(probes.size() * bands.size()) {
  std::vector<std::vector<size_t>> probes_of(scenes.size());
  for (size_t i = 0; i < probes.size(); ++i) probes_of[probes[i].image].push_back(i);
  std::map<const LabelFile*, std::vector<bool>> used;
  std::mutex merging;
  scenes.for_each_image([&](size_t image, size_t memory) {
    const auto source = scenes.open(image);
    source->require_bands(bands);
    const auto overlay = scenes.labels(image).over(*source);
    ImageSurvey own(*source, *overlay, bands, int(image));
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
