#include "pipeline/fit.h"

#include <iomanip>

#include "core/text.h"
#include "geo/place/crs.h"
#include "pipeline/ranges.h"

namespace nephos {
namespace {

constexpr const char* kRemedy =
    ": convert the image, or train on images like it (-force 1 goes on regardless)";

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

// A few rows from all over the image.
std::map<int, std::optional<Range>> glance_at(Source& image, const std::vector<int>& bands) {
  constexpr int kGlances = 4, kRows = 8;
  std::map<int, RangeSampler> samplers;
  Block block;
  for (int i = 0; i < kGlances; ++i) {
    image.read({0, int(int64_t{image.bounds.rows} * (2 * i + 1) / (2 * kGlances)), image.bounds.cols, kRows},
               bands, block);
    for (const int band : bands) samplers[band].add(block, band);
  }
  std::map<int, std::optional<Range>> ranges;
  for (const int band : bands) ranges[band] = samplers[band].range();
  return ranges;
}

}  // namespace

std::optional<double> pixel_size(const Source& image) {
  const Georeference& georeference = image.georeference;
  const Surface surface = surface_of(georeference.crs);
  const auto transform = georeference.nearest_transform();
  if (!transform || georeference.crs.empty()) return std::nullopt;
  const auto [x, xx, xy, y, yx, yy] = *transform;
  const Point metres = surface.stretch(y + (yx * image.bounds.cols + yy * image.bounds.rows) / 2);
  const double size = std::hypot(xy * metres.x, yy * metres.y);
  return std::isnormal(size) ? std::optional(size) : std::nullopt;
}

std::string pixel_type(Source& image, int band) {
  Block block;
  image.read({0, 0, 1, 1}, {band}, block);
  const Band& read = block.bands.at(band);
  // Scaled integers stand for fractions.
  if (read.calibration.scale != 1 || read.calibration.offset != 0) return "float";
  return std::array{"uint8", "int16", "uint16", "float", "float"}.at(read.stored.index());
}

void require_same_bands(const Model& model, const Source& image) {
  if (image.band_count != model.image_bands && image.band_count - image.alpha_bands != model.image_bands) {
    fail("The model was trained on images of ", model.image_bands,
         model.image_bands == 1 ? " band" : " bands", ", but ", image.name, " has ", image.band_count,
         "; choose bands with a name like 'scene.tif?&bands=1'");
  }
}

void require_same_scale(const Model& model, Source& image) {
  const std::optional<double> size = pixel_size(image);
  if (const auto& trained = model.pixel_size;
      trained && size && !model.recipe.textured_bands().empty() &&
      (*size * kResolutionTolerance < trained->low || *size > trained->high * kResolutionTolerance)) {
    fail(std::setprecision(4), "The model was trained on pixels of ",
         *size < trained->low ? trained->low : trained->high, " m, but ", image.name, " has pixels of ",
         *size, " m, and so another texture", kRemedy);
  }

  std::map<int, BandScale> scales = model.band_scales;
  for (const auto& [band, range] : model.recipe.ranges) scales.try_emplace(band, BandScale{range, ""});
  std::vector<int> bands;
  std::map<int, std::string> types;
  for (const auto& [band, scale] : scales) {
    types[band] = pixel_type(image, band);
    if (types[band] != "uint8" || scale.type != "uint8") bands.push_back(band);
  }
  if (bands.empty()) return;
  auto ranges = glance_at(image, bands);
  std::erase_if(bands, [&](int band) {
    return ranges[band] && ranges[band]->low < ranges[band]->high &&
           is_alike(scales[band], types[band], ranges[band]);
  });
  if (bands.empty()) return;
  for (const auto& [band, values] : automatic_ranges(image, bands)) {
    if (!values || is_alike(scales[band], types[band], values)) continue;
    fail(std::setprecision(4), "The model was trained on values from ", scales[band].values.low, " to ",
         scales[band].values.high, " in band ", band, ", but ", image.name, " has values from ", values->low,
         " to ", values->high, kRemedy);
  }
}

}  // namespace nephos
