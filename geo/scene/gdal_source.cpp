#include "geo/scene/gdal_source.h"

#include "geo/gdal_support.h"
#include "geo/modis/counts.h"

namespace nephos {
namespace {

bool is_signed_byte(GDALRasterBand& band) {
  const char* type = band.GetMetadataItem("PIXELTYPE", "IMAGE_STRUCTURE");
  return band.GetRasterDataType() == GDT_Byte && type && std::string_view(type) == "SIGNEDBYTE";
}

// The narrowest of Band's types that holds the band's values.
GDALDataType type_to_read(GDALRasterBand& band) {
  if (is_signed_byte(band)) return GDT_Int16;
  for (const GDALDataType type : {GDT_Byte, GDT_Int16, GDT_UInt16, GDT_Float32}) {
    if (!GDALDataTypeIsConversionLossy(band.GetRasterDataType(), type)) return type;
  }
  return GDT_Float64;
}

bool has_mask(GDALRasterBand& band) {
  return band.GetMaskFlags() != GMF_ALL_VALID && band.GetMaskFlags() != GMF_NODATA;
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

// For a band of MODIS level 1B counts, in its granule or copied out of it with its metadata.
std::optional<Calibration> modis_calibration(GDALRasterBand& band) {
  const auto value_of = [&](const char* key) -> std::optional<double> {
    const char* own = band.GetMetadataItem(key);
    const CPLStringList values(
        CSLTokenizeString2(own ? own : band.GetDataset()->GetMetadataItem(key), "{, }", 0));
    if (values.empty() || band.GetRasterDataType() != GDT_UInt16) return std::nullopt;
    if (values.size() != band.GetDataset()->GetRasterCount())
      fail(band.GetDataset()->GetDescription(), " holds MODIS counts, but not the bands that its ", key,
           " are for: give the granule itself");
    return CPLAtof(values[band.GetBand() - 1]);
  };
  const auto scale = value_of("reflectance_scales"), offset = value_of("reflectance_offsets");
  if (!scale || !offset) return std::nullopt;
  return Calibration{*scale, -*offset * *scale, modis::kUnusable};
}

Calibration calibration(GDALRasterBand& band) {
  int has_nodata = 0;
  const double nodata = band.GetNoDataValue(&has_nodata);
  return {band.GetScale(), band.GetOffset(), has_nodata ? nodata : NAN};
}

std::map<int, std::string> class_names_of(GDALRasterBand& band) {
  std::map<int, std::string> names;
  for (CSLConstList item = band.GetMetadata(); item && *item; ++item) {
    const std::string_view key = split(*item, '=').front();
    const auto code = key.starts_with("CLASS_") ? parse_number<int>(key.substr(6)) : std::nullopt;
    if (code) names[*code] = std::string_view(*item).substr(key.size() + 1);
  }
  const char* const* categories = band.GetCategoryNames();
  for (int code = 0; categories && categories[code]; ++code) {
    if (*categories[code]) names[code] = categories[code];
  }
  return names;
}

class GdalSource : public Source {
 public:
  GdalSource(const std::string& path, GDALDatasetUniquePtr dataset, const std::vector<unsigned>& indices)
      : dataset_(std::move(dataset)) {
    name = path;
    const GdalErrors quiet;
    for (const unsigned index : indices) {
      bands_.push_back(dataset_->GetRasterBand(int(index) + 1));
      if (GDALDataTypeIsComplex(bands_.back()->GetRasterDataType()))
        fail(name, " has complex pixels: take their modulus first");
      alpha_bands += bands_.back()->GetColorInterpretation() == GCI_AlphaBand;
    }
    band_count = int(bands_.size());
    bounds = {0, 0, dataset_->GetRasterXSize(), dataset_->GetRasterYSize()};
    georeference = Georeference::of(*dataset_);
    class_names = class_names_of(*bands_.front());
    files = files_of(*dataset_);
  }

  size_t bytes_per_pixel(const std::vector<int>& bands) const override {
    size_t bytes = 0;
    for (const int band : bands) bytes += GDALGetDataTypeSizeBytes(type_to_read(*bands_[band - 1])) + 1;
    return bytes;
  }

 private:
  void read_bands(const std::vector<int>& bands, Block& block) override {
    const GdalErrors errors;
    // By default a truncated JPEG is padded with grey.
    const CPLConfigOptionSetter strict("GDAL_ERROR_ON_LIBJPEG_WARNING", "TRUE", true);
    const Rect rect = block.rect;
    // Slice by slice, so that interleaved bands are decoded once and found in GDAL's cache.
    for (const Rect& slice : rect.tiles(rect.cols, 64)) {
      const auto read_slice = [&](GDALRasterBand& from, void* all, GDALDataType type) {
        auto* to =
            static_cast<std::byte*>(all) + rect.index(slice.x, slice.y) * GDALGetDataTypeSizeBytes(type);
        const CPLErr status = from.RasterIO(GF_Read, slice.x, slice.y, slice.cols, slice.rows, to, slice.cols,
                                            slice.rows, type, 0, 0, nullptr);
        errors.require(status == CE_None && !errors.failed(), "Cannot read ", name);
      };
      for (const int number : bands) {
        GDALRasterBand& from = *bands_[number - 1];
        Band& band = block.bands[number];
        const GDALDataType type = type_to_read(from);
        read_slice(from, resize(band, type, rect.area()), type);
        band.mask.resize(has_mask(from) ? rect.area() : 0);
        if (!band.mask.empty()) read_slice(*from.GetMaskBand(), band.mask.data(), GDT_Byte);
      }
    }
    for (const int number : bands) {
      Band& band = block.bands[number];
      const auto of_counts = modis_calibration(*bands_[number - 1]);
      band.calibration = of_counts.value_or(calibration(*bands_[number - 1]));
      if (of_counts) {
        for (uint16_t& count : std::get<std::vector<uint16_t>>(band.stored))
          count = modis::usable_count(count);
      }
      if (!is_signed_byte(*bands_[number - 1])) continue;
      for (int16_t& value : std::get<std::vector<int16_t>>(band.stored))
        value = int16_t(value > INT8_MAX ? value - 256 : value);
    }
  }

  GDALDatasetUniquePtr dataset_;
  std::vector<GDALRasterBand*> bands_;
};

}  // namespace

std::shared_ptr<Source> gdal_source(const std::string& name, GDALDatasetUniquePtr dataset,
                                    const std::vector<unsigned>& indices) {
  return std::make_shared<GdalSource>(name, std::move(dataset), indices);
}

bool holds_modis_counts(GDALRasterBand& band) { return modis_calibration(band).has_value(); }

}  // namespace nephos
