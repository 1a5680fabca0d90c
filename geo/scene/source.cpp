#include "geo/scene/source.h"

#include <algorithm>

#include "core/text.h"

namespace nephos {

void Source::read(const Rect& rect, const std::vector<int>& bands, Block& block) {
  block.rect = rect.cropped(bounds);
  read_bands(bands, block);
  for (const int band : bands) block.bands[band].calibration.user_nodata = user_nodata_;
  if (!mask_) return;

  mask_->read(block.rect, {1}, mask_block_);
  mask_block_.visit(1, [&](const auto view) {
    for (const int band : bands) {
      std::vector<uint8_t>& mask = block.bands[band].mask;
      mask.resize(block.rect.area(), 1);
      for (size_t at = 0; at < mask.size(); ++at) mask[at] = mask[at] && std::abs(view[at]) > 0;
    }
  });
}

void Source::set_mask(std::shared_ptr<Source> mask) {
  if (mask->bounds != bounds) {
    fail("The mask ", mask->name, " is ", mask->bounds.cols, "x", mask->bounds.rows, " pixels, but ", name,
         " is ", bounds.cols, "x", bounds.rows);
  }
  if (!georeference.agrees_with(mask->georeference, bounds))
    fail("The mask ", mask->name, " does not lie on the pixels of ", name);
  files.insert(files.end(), mask->files.begin(), mask->files.end());
  mask_ = std::move(mask);
}

void Source::require_bands(const std::vector<int>& bands) const {
  const int last = std::ranges::max(bands);
  if (last > band_count) fail("Band ", last, " is asked for, but ", name, " has only ", band_count);
}

void Source::require_class_raster(const std::string& remedy) const {
  if (band_count - alpha_bands > 1)
    fail("A class raster has one band, but ", name, " has ", band_count, remedy);
}

int Source::class_code(const std::string& word) const {
  if (const auto code = parse_number<int>(word)) return *code;
  for (const auto& [code, class_name] : class_names) {
    if (lower_case(class_name) == lower_case(word)) return code;
  }
  fail(name, " has no class named '", word, "'");
}

std::vector<Rect> strips(const Source& source, const std::vector<int>& bands, size_t bytes) {
  const size_t rows = bytes / (source.bounds.cols * source.bytes_per_pixel(bands));
  return source.bounds.tiles(source.bounds.cols, int(std::clamp<size_t>(rows, 1, source.bounds.rows)));
}

}  // namespace nephos
