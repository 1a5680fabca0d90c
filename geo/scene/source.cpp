#include "geo/scene/source.h"

#include <algorithm>
#include <numeric>

#include "core/text.h"
#include "geo/names.h"

namespace nephos {

void Source::read(const Rect& rect, const std::vector<int>& numbers, Block& block) {
  block.rect = unselected_block_.rect = rect.cropped(bounds);
  read_valid(unselected(numbers), selection_.empty() ? block : unselected_block_);
  for (const int number : numbers) {
    if (!selection_.empty()) block.bands[number] = unselected_block_.bands.at(selection_[number - 1]);
  }
  if (!mask_) return;

  mask_->read(block.rect, {1}, mask_block_);
  mask_block_.visit(1, [&](const auto view) {
    for (const int number : numbers)
      block.bands[number].invalidate(block.rect, [&](size_t at) { return !(std::abs(view[at]) > 0); });
  });
}

void Source::read_valid(const std::vector<int>& numbers, Block& block) {
  read_bands(numbers, block);
  if (!validity.keep_fill && !declares_fill_) fill().leave_out(numbers, block);
  const bool by_colour = colour_ && !validity.nodata_by_band && !std::isnan(validity.nodata);
  for (const int number : numbers)
    block.bands[number].calibration.user_nodata = by_colour ? NAN : validity.nodata;
  if (!by_colour) return;

  // Dark water is often 0 in red alone.
  colour_block_.rect = block.rect;
  read_bands({1, 2, 3}, colour_block_);
  const auto colour = [&](int number) {
    return std::get<std::vector<uint8_t>>(colour_block_.bands[number].stored).data();
  };
  const uint8_t *red = colour(1), *green = colour(2), *blue = colour(3);
  for (const int number : numbers) {
    block.bands[number].invalidate(block.rect, [&](size_t at) {
      return red[at] == validity.nodata && green[at] == red[at] && blue[at] == red[at];
    });
  }
}

Fill& Source::fill() {
  if (!fill_) {
    const auto read = [this](const Rect& rect, const std::vector<int>& numbers, Block& block) {
      block.rect = rect.cropped(bounds);
      read_bands(numbers, block);
    };
    fill_ = std::make_unique<Fill>(Fill::Image{read, bounds, sample_windows(), data_band_count(), colour_});
  }
  return *fill_;
}

bool Source::has_collar() { return !declares_fill_ && fill().has_collar(); }

std::vector<int> Source::unselected(const std::vector<int>& numbers) const {
  if (selection_.empty()) return numbers;
  std::vector<int> own;
  for (const int number : numbers) {
    if (std::ranges::count(own, selection_[number - 1]) == 0) own.push_back(selection_[number - 1]);
  }
  return own;
}

size_t Source::bytes_per_pixel(const std::vector<int>& numbers) const {
  return bytes_of(unselected(numbers)) * (selection_.empty() ? 1 : 2);
}

std::vector<Rect> Source::sample_windows() const {
  constexpr int kDown = 8, kRows = 16, kAcross = 4, kCols = 1024;
  if (bounds.area() <= size_t{1} << 17 || bounds.rows <= kDown * kRows)
    return bounds.tiles(2 * kAcross * kCols, 128);
  const int across = bounds.cols > 2 * kAcross * kCols ? kAcross : 1, cols = across > 1 ? kCols : bounds.cols;
  std::vector<Rect> all;
  for (const Rect& cell : Rect{0, 0, across, kDown}.tiles(1, 1)) {
    all.push_back({int(int64_t{bounds.cols - cols} * cell.x / (kAcross - 1)),
                   int(int64_t{bounds.rows - kRows} * cell.y / (kDown - 1)), cols, kRows});
  }
  return all;
}

void Source::select_bands(const std::vector<int>& numbers) {
  std::vector<int> all(bands.size());
  std::iota(all.begin(), all.end(), 1);
  if (numbers == all) return;
  fill();  // which looks at all the bands, whichever are chosen
  std::vector<BandInfo> chosen;
  std::vector<int> own;
  for (const int number : numbers) {
    chosen.push_back(bands.at(number - 1));
    own.push_back(unselected({number}).front());
  }
  bands = chosen, selection_ = own;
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

int Source::data_band_count() const {
  return greater(int(std::ranges::count(bands, false, &BandInfo::alpha)), 1);
}

void Source::require_bands(const std::vector<int>& numbers) const {
  const int last = std::ranges::max(numbers);
  if (last > band_count()) fail("Band ", last, " is asked for, but ", name, " has only ", band_count());
}

void Source::require_class_raster(const std::string& remedy) const {
  if (data_band_count() > 1) fail("A class raster has one band, but ", name, " has ", band_count(), remedy);
}

int Source::class_code(const std::string& word) const {
  if (const auto code = parse_number<int>(word)) return *code;
  for (const auto& [code, class_name] : class_names) {
    if (comparable_name(class_name) == comparable_name(word)) return code;
  }
  fail(name, " has no class named '", word, "'");
}

std::vector<Rect> strips(const Source& source, const std::vector<int>& bands, size_t bytes) {
  const size_t rows = bytes / (source.bounds.cols * source.bytes_per_pixel(bands));
  return source.bounds.tiles(source.bounds.cols, int(std::clamp<size_t>(rows, 1, source.bounds.rows)));
}

std::vector<Rect> windows(Rect block, const Rect& rect, size_t pixels) {
  // A larger block stays in GDAL's cache while its parts are read.
  constexpr size_t kLargestBlock = size_t{1} << 20;
  if (block.area() > greater(pixels, kLargestBlock))
    block.rows = int(greater<size_t>(pixels / block.cols, 1));
  const int left = rect.x / block.cols * block.cols, top = rect.y / block.rows * block.rows;
  const Rect covered{left, top, rect.right() - left, rect.bottom() - top};
  const size_t blocks = greater<size_t>(pixels / block.area(), 1),
               across = divide_up(covered.cols, block.cols);
  const size_t down = std::clamp<size_t>(blocks / across, 1, divide_up(covered.rows, block.rows));
  std::vector<Rect> all = covered.tiles(int(lesser(blocks, across)) * block.cols, int(down) * block.rows);
  for (Rect& window : all) window = window.cropped(rect);
  return all;
}

}  // namespace nephos
