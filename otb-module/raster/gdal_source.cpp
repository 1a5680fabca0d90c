// OTB's own reader converts every pixel, and drops scale, offset, masks and rotation.
#include <otbExtendedFilenameHelper.h>

#include "otb-module/gdal_support.h"
#include "otb-module/raster/source.h"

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

template <class T>
std::byte* resize_as(Band& band, size_t count) {
  if (!std::holds_alternative<std::vector<T>>(band.stored)) band.stored = std::vector<T>();
  auto& stored = std::get<std::vector<T>>(band.stored);
  stored.resize(count);
  return reinterpret_cast<std::byte*>(stored.data());
}

std::byte* resize(Band& band, GDALDataType type, size_t count) {
  switch (type) {
    case GDT_Byte: return resize_as<uint8_t>(band, count);
    case GDT_Int16: return resize_as<int16_t>(band, count);
    case GDT_UInt16: return resize_as<uint16_t>(band, count);
    case GDT_Float32: return resize_as<float>(band, count);
    default: return resize_as<double>(band, count);
  }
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

std::string subdataset(GDALDataset& container, int index) {
  const char* name = CSLFetchNameValue(container.GetMetadata("SUBDATASETS"),
                                       text("SUBDATASET_", index + 1, "_NAME").c_str());
  return name ? name : "";
}

class GdalSource : public Source {
 public:
  explicit GdalSource(const std::string& extended_name) {
    const auto helper = otb::ExtendedFilenameHelper::New();
    helper->SetExtendedFileName(extended_name);
    const auto& options = helper->GetOptionMap();
    name = helper->GetSimpleFileName();
    for (const auto& [key, value] : options) {
      if (key != "bands" && key != "sdataidx")
        fail("The option '", key, "' of ", name, " is not supported: only bands and sdataidx are");
    }
    dataset_ = open_dataset(name, GDAL_OF_RASTER);
    if (options.contains("sdataidx")) choose_subdataset(options.at("sdataidx"));
    if (dataset_->GetRasterCount() == 0) refuse_container();

    std::vector<unsigned> indices;
    const std::string selection = options.contains("bands") ? options.at("bands") : "1:";
    if (!helper->ResolveBandRange(selection, dataset_->GetRasterCount(), indices) || indices.empty()) {
      fail("bands=", selection, " does not fit the ", dataset_->GetRasterCount(), " bands of ", name);
    }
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
  void choose_subdataset(const std::string& index) {
    const std::string chosen = subdataset(*dataset_, parse_number<uint16_t>(index).value_or(UINT16_MAX));
    if (chosen.empty()) fail(name, " has no subdataset ", index, " (they count from 0)");
    dataset_ = open_dataset(chosen, GDAL_OF_RASTER);
  }

  [[noreturn]] void refuse_container() const {
    std::string choices;
    for (int i = 0; !subdataset(*dataset_, i).empty(); ++i) choices += " " + subdataset(*dataset_, i);
    fail(name, " has no bands", choices.empty() ? "" : " of its own: name one of its subdatasets:", choices);
  }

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
      band.calibration = calibration(*bands_[number - 1]);
      if (!is_signed_byte(*bands_[number - 1])) continue;
      for (int16_t& value : std::get<std::vector<int16_t>>(band.stored))
        value = int16_t(value > INT8_MAX ? value - 256 : value);
    }
  }

  GDALDatasetUniquePtr dataset_;
  std::vector<GDALRasterBand*> bands_;
};

}  // namespace

std::shared_ptr<Source> open_source(const std::string& extended_name) {
  return std::make_shared<GdalSource>(extended_name);
}

}  // namespace nephos
