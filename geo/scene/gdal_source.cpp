#include "geo/scene/gdal_source.h"

#include <cstring>
#include <filesystem>

#include "geo/gdal_support.h"
#include "geo/scene/declared.h"
#include "geo/scene/times.h"

namespace nephos {
namespace {

bool is_signed_byte(GDALRasterBand& band) {
  return band.GetRasterDataType() == GDT_Byte &&
         metadata(band, "PIXELTYPE", "IMAGE_STRUCTURE") == "SIGNEDBYTE";
}

// The narrowest of Band's types that holds the band's values.
GDALDataType type_to_read(GDALRasterBand& band) {
  if (is_signed_byte(band)) return GDT_Int16;
  for (const GDALDataType type : {GDT_Byte, GDT_Int16, GDT_UInt16, GDT_Float32}) {
    if (!GDALDataTypeIsConversionLossy(band.GetRasterDataType(), type)) return type;
  }
  return GDT_Float64;
}

void* resize(Band& band, GDALDataType type, size_t count) {
  switch (type) {
    case GDT_Byte: return band.resize<uint8_t>(count);
    case GDT_Int16: return band.resize<int16_t>(count);
    case GDT_UInt16: return band.resize<uint16_t>(count);
    case GDT_Float32: return band.resize<float>(count);
    default: return band.resize<double>(count);
  }
}

class GdalSource : public Source {
 public:
  GdalSource(const std::string& path, GDALDatasetUniquePtr dataset, const std::string& changed)
      : dataset_(std::move(dataset)) {
    name = path;
    const GdalErrors quiet;
    bool alpha_is_real = false;
    for (GDALRasterBand* band : dataset_->GetBands()) {
      if (GDALDataTypeIsComplex(band->GetRasterDataType()))
        fail(name, " has complex pixels: take their modulus first");
      channels_.push_back({band, type_to_read(*band), Declared::of(*band)});
      bands.push_back(channels_.back().declared.info);
      alpha_is_real |= bands.back().alpha = is_alpha(*band);
      if (changed_.empty()) changed_ = channels_.back().declared.changed;
      if (band->GetColorInterpretation() == GCI_AlphaBand && !bands.back().alpha)
        changed_ = "the last band as data, and not as alpha,";
    }
    if (!changed.empty()) changed_ = changed;
    for (Channel& channel : channels_) channel.masked = has_mask(*channel.band, alpha_is_real);
    const auto is_colour = [&](int i) {
      return channels_[i].type == GDT_Byte && channels_[i].band->GetColorInterpretation() == GCI_RedBand + i;
    };
    colour_ = band_count() >= 3 && is_colour(0) && is_colour(1) && is_colour(2);
    bounds = {0, 0, dataset_->GetRasterXSize(), dataset_->GetRasterYSize()};
    channels_.front().band->GetBlockSize(&file_block.cols, &file_block.rows);
    georeference = Georeference::of(*dataset_);
    class_names = class_names_of(*channels_.front().band);
    class_colours = class_colours_of(*channels_.front().band);
    declares_fill_ = !class_names.empty();
    processing = processing_of(*dataset_);
    files = files_of(*dataset_);
    if (!files.empty()) stem = std::filesystem::path(files.front()).stem();
    time = time_of(*dataset_, stem);
  }

 private:
  struct Channel {
    GDALRasterBand* band;
    GDALDataType type;
    Declared declared;
    bool masked = false;
  };

  size_t bytes_of(const std::vector<int>& numbers) const override {
    size_t bytes = 0;
    for (const int number : numbers) bytes += GDALGetDataTypeSizeBytes(channels_[number - 1].type) + 1;
    return bytes;
  }

  void read_bands(const std::vector<int>& numbers, Block& block) override {
    const GdalErrors errors;
    // By default a truncated JPEG is padded with grey.
    const CPLConfigOptionSetter strict("GDAL_ERROR_ON_LIBJPEG_WARNING", "TRUE", true),
        whole_strips("GDAL_ENABLE_TIFF_SPLIT", "NO", true);
    const size_t block_bytes = file_block.area() * (bytes_of(numbers) - numbers.size());
    CacheLimit::make_room(block_bytes * divide_up(bounds.cols, file_block.cols) * 9 / 4, block_bytes * 5 / 4);
    std::map<GDALDataType, std::vector<int>> by_type;
    for (const int number : numbers) by_type[channels_[number - 1].type].push_back(number);
    for (auto& [type, alike] : by_type)
      errors.require(read_together(alike, type, block) && !errors.failed(), "Cannot read ", name);

    for (const int number : numbers) {
      const Channel& channel = channels_[number - 1];
      Band& band = block.bands[number];
      const Rect rect = block.rect;
      band.calibration = channel.declared.calibration;
      band.mask.resize(channel.masked ? rect.area() : 0);
      errors.require(!channel.masked || channel.band->GetMaskBand()->RasterIO(
                                            GF_Read, rect.x, rect.y, rect.cols, rect.rows, band.mask.data(),
                                            rect.cols, rect.rows, GDT_Byte, 0, 0, nullptr) == CE_None,
                     "Cannot read ", name);
      std::visit([&](auto& values) { interpret(channel, values, rect, band); }, band.stored);
    }
  }

  // In one request for each window, so that GDAL decodes interleaved bands once.
  bool read_together(std::vector<int>& numbers, GDALDataType type, Block& block) {
    const Rect rect = block.rect;
    const size_t size = GDALGetDataTypeSizeBytes(type);
    const auto read = [&](const Rect& part, void* to) {
      return dataset_->RasterIO(GF_Read, part.x, part.y, part.cols, part.rows, to, part.cols, part.rows, type,
                                int(numbers.size()), numbers.data(), 0, 0, 0, nullptr) == CE_None;
    };
    if (numbers.size() == 1) return read(rect, resize(block.bands[numbers.front()], type, rect.area()));
    for (const Rect& part :
         windows(file_block.cropped(bounds), rect, (size_t{1} << 20) / (size * numbers.size()))) {
      planes_.resize(greater(planes_.size(), part.area() * size * numbers.size()));
      if (!read(part, planes_.data())) return false;
      const std::byte* from = planes_.data();
      for (const int number : numbers) {
        auto* to = static_cast<std::byte*>(resize(block.bands[number], type, rect.area()));
        for (int y = part.y; y < part.bottom(); ++y, from += part.cols * size)
          std::memcpy(to + rect.index(part.x, y) * size, from, part.cols * size);
      }
    }
    return true;
  }

  template <class T>
  static void interpret(const Channel& channel, std::vector<T>& values, const Rect& rect, Band& band) {
    const Declared& declared = channel.declared;
    if constexpr (std::is_same_v<T, uint16_t>) {
      if (declared.resolve_flags) declared.resolve_flags(values);
    } else if constexpr (std::is_same_v<T, int16_t>) {
      if (is_signed_byte(*channel.band))
        for (T& value : values) value = T(value > INT8_MAX ? value - 256 : value);
    } else if constexpr (std::is_floating_point_v<T>) {
      // As in GDAL's mask, which allows for a no-data value that was rounded on its way through text.
      const auto nodata = T(declared.calibration.file_nodata);
      if (!std::isnan(nodata) && GDALDataTypeIsFloating(channel.band->GetRasterDataType()))
        for (T& value : values) value = ARE_REAL_EQUAL(value, nodata) ? T(NAN) : value;
    }
    if (const auto valid = declared.valid)
      band.invalidate(rect, [stored = values.data(), valid = *valid](size_t at) {
        return stored[at] < valid.low || stored[at] > valid.high;
      });
  }

  GDALDatasetUniquePtr dataset_;
  std::vector<Channel> channels_;
  std::vector<std::byte> planes_;
};

}  // namespace

std::shared_ptr<Source> gdal_source(const std::string& name, GDALDatasetUniquePtr dataset,
                                    const std::string& changed) {
  return std::make_shared<GdalSource>(name, std::move(dataset), changed);
}

}  // namespace nephos
