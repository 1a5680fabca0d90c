#include "pipeline/compatibility.h"

#include <algorithm>
#include <iomanip>

#include "core/random.h"
#include "core/text.h"
#include "geo/place/placement.h"
#include "pipeline/band_matching.h"
#include "pipeline/ranges.h"

namespace nephos {
namespace {

// A scene may well be darker or brighter than those of the training, so only a gross difference tells, or a
// lesser one together with another pixel type. An image of one value has no scale.
bool is_alike(const BandScale& trained, const std::string& type, std::optional<Range> values) {
  if (!values || values->low == values->high) return true;
  const double ratio = magnitude(*values) / magnitude(trained.values);
  const bool retyped = !trained.type.empty() && trained.type != type;
  const double span = trained.values.high - trained.values.low, margin = retyped ? span / 2 : 4 * span;
  if (span == 0) return true;
  const bool apart = values->low > trained.values.high + margin || values->high < trained.values.low - margin;
  return !apart && (retyped ? ratio > 1 / 8.0 && ratio < 4 : ratio > 1 / kBrightnessTolerance && ratio < 20);
}

void require_same_resolution(const Model& model, const Source& image) {
  const std::optional<Range>& trained = model.input.pixel_size;
  if (!trained || !model.has_texture()) return;
  const auto differs = [&](std::optional<double> size) {
    return size &&
           (*size * kResolutionTolerance < trained->low || *size > trained->high * kResolutionTolerance);
  };
  const std::optional<double> size = pixel_size(image);
  // Format 1 recorded the metres of the map, and not those of the ground.
  if (differs(size) && (model.input.described || differs(pixel_size(image, true)))) {
    fail(std::setprecision(3), "The model was trained on pixels of ",
         size < trained->low ? trained->low : trained->high, " m, but ", image.name, " has pixels of ",
         size.value_or(0), " m, and so another texture", kRemedy);
  }
}

// What some windows of an image hold in the model's bands.
struct PixelSample {
  std::map<int, RangeSampler> ranges;
  std::map<int, std::string> types;
  size_t pixels = 0, unlike = 0;

  void add(const Model& model, Source& image, const Rect& window) {
    constexpr size_t kPixels = 128;
    const std::vector<int> bands = model.bands();
    Block block;
    image.read(window, bands, block);
    for (const int band : bands)
      ranges[band].add(block, band), types[band] = pixel_type(block.bands.at(band));
    for (size_t i = 0; i < kPixels && !model.input.typical.values.empty(); ++i) {
      std::vector<float> pixel;
      for (const int band : bands)
        block.visit(band,
                    [&](const auto view) { pixel.push_back(float(view[scramble(i) % window.area()])); });
      if (std::ranges::any_of(pixel, [](float value) { return std::isnan(value); })) continue;
      ++pixels, unlike += model.input.typical.distance(pixel) > model.input.typical.limit;
    }
  }

  bool are_bytes(int band, const BandScale& scale) { return types[band] == "uint8" && scale.type == "uint8"; }

  // Those without a valid pixel, of one value, or on another scale.
  std::vector<int> doubtful_bands(const std::map<int, BandScale>& scales) {
    std::vector<int> bands;
    for (const auto& [band, scale] : scales) {
      const std::optional<Range> range = ranges[band].range();
      if (!range ||
          (!are_bytes(band, scale) && (range->low == range->high || !is_alike(scale, types[band], range))))
        bands.push_back(band);
    }
    return bands;
  }
};

}  // namespace

std::string pixel_type(const Band& band) {
  // Scaled integers stand for fractions.
  if (band.calibration.scale != 1 || band.calibration.offset != 0) return "float";
  return std::array{"uint8", "int16", "uint16", "float", "float"}.at(band.stored.index());
}

void adapt_to(const Model& model, Source& image, bool force) {
  const ModelInput& input = model.input;
  if (const std::string changed = input.described ? "" : image.changed_since_format_1(); !changed.empty()) {
    fail("Nephos now reads ", changed, " in ", image.name,
         ", and this model of an earlier release was trained otherwise: train it again with TrainPNN");
  }
  match_bands(input, model.bands(), "the model", image, force);
  Validity& validity = image.validity;
  if (std::isnan(validity.nodata)) validity.nodata = input.nodata.value_or(NAN);
  validity.keep_fill |= input.keep_fill || !input.described;
  validity.nodata_by_band = !input.described;
}

void warn_of_fill(const Model& model, Source& image, const Log& log) {
  if (!model.input.described && std::isnan(image.validity.nodata) && image.has_collar())
    log.warning(image.name +
                " has a collar or gap, to which a model of an earlier release gives a class: train again to "
                "leave it out");
}

void require_alike(const Model& model, Source& image, const Team& team) {
  require_same_resolution(model, image);
  std::map<int, BandScale> scales = model.input.band_scales;
  for (const auto& [band, range] : model.recipe.ranges) scales.try_emplace(band, BandScale{range, ""});
  const std::vector<int> read = model.bands();
  std::erase_if(scales, [&](const auto& scale) { return std::ranges::count(read, scale.first) == 0; });

  // From the middle on. Most images pass at the first look.
  std::vector<Rect> windows = image.sample_windows();
  std::rotate(windows.begin(), windows.begin() + std::ssize(windows) / 2, windows.end());
  PixelSample sample;
  for (const Rect& window : windows) {
    sample.add(model, image, window);
    const bool seen = sample.pixels > 0 || model.input.typical.values.empty();
    if (seen && 4 * sample.unlike <= sample.pixels && sample.doubtful_bands(scales).empty()) return;
  }

  const std::vector<int> doubtful = sample.doubtful_bands(scales);
  std::vector<int> empty;
  for (const auto& [band, sampler] :
       doubtful.empty() ? std::map<int, RangeSampler>() : sample_values(image, doubtful, team)) {
    const std::optional<Range> values = sampler.range();
    if (!values) empty.push_back(band);
    if (!values || is_alike(scales[band], sample.types[band], values) || sample.are_bytes(band, scales[band]))
      continue;
    fail(std::setprecision(4), "The model was trained on values from ", scales[band].values.low, " to ",
         scales[band].values.high, " in band ", band, ", but ", image.name, " has values from ", values->low,
         " to ", values->high, kRemedy);
  }
  if (!empty.empty() && empty.size() < scales.size() && model.input.described)
    fail("Band ", empty.front(), " of ", image.name,
         " is empty, and the model needs it: train without it, with -bands");
  const auto is_blank = [](const auto& band) { return band.second.range() == Range{0, 0}; };
  if (2 * sample.unlike > sample.pixels && std::ranges::all_of(sample.ranges, is_blank)) {
    image.validity.nodata = 0;  // a tile beyond the swath
  } else if (2 * sample.unlike > sample.pixels) {
    fail(100 * sample.unlike / sample.pixels, "% of ", image.name,
         " is unlike any pixel of the training images, as with another offset, unit or order of bands",
         kRemedy);
  }
}

}  // namespace nephos
