#include "geo/output/sink.h"

#include <algorithm>
#include <filesystem>

#include "core/cpu_backend.h"
#include "geo/gdal_support.h"
#include "geo/output/drivers.h"
#include "geo/output/netcdf_names.h"
#include "geo/output/replacing.h"
#include "geo/scene/times.h"

namespace nephos {
namespace {

bool is_geotiff(const GDALDriver* driver) { return std::string_view(driver->GetDescription()) == "GTiff"; }

CPLStringList geotiff_options(const Layer& layer, int tile_side, const CPLStringList& chosen) {
  const std::string side = text(tile_side);
  CPLStringList options;
  options.SetNameValue("INTERLEAVE", "BAND");
  options.SetNameValue("BIGTIFF", "IF_SAFER");
  options.SetNameValue("NUM_THREADS", text(cpu::thread_count()).c_str());
  if (chosen.FetchBool("TILED", true)) {
    options.SetNameValue("TILED", "YES").SetNameValue("BLOCKXSIZE", side.c_str());
  }
  options.SetNameValue("BLOCKYSIZE", options.FetchBool("TILED", false) ? side.c_str() : "16");
  // Floats gain little from compression, which would take longer than computing them.
  if (layer.is_class_map() && !chosen.FetchNameValue("COMPRESS")) {
    options.SetNameValue("COMPRESS", "DEFLATE").SetNameValue("ZLEVEL", "2");
  }
  for (int i = 0; i < chosen.size(); ++i) {
    const auto parts = split(chosen[i], '=');
    options.SetNameValue(std::string(parts.front()).c_str(), std::string(parts.back()).c_str());
  }
  return options;
}

void set_legend(GDALRasterBand& band, const std::vector<MapClass>& legend) {
  GDALColorTable palette;
  std::vector<const char*> names(legend.back().code + 1, "");
  for (const auto& [code, name, colour] : legend) {
    const GDALColorEntry entry{colour[0], colour[1], colour[2], 255};
    palette.SetColorEntry(code, &entry);
    names[code] = name.c_str();
    // A GeoTIFF keeps category names in a sidecar, which is easily lost.
    if (!name.empty()) band.SetMetadataItem(text("CLASS_", code).c_str(), name.c_str());
  }
  names.push_back(nullptr);
  band.SetCategoryNames(const_cast<char**>(names.data()));
  if (band.GetRasterDataType() == GDT_Byte || band.GetRasterDataType() == GDT_UInt16)
    band.SetColorTable(&palette);
}

// Not every driver notices a full disk.
bool has_its_end(const std::string& path) {
  const GDALDatasetUniquePtr file(GDALDataset::Open(path.c_str(), GDAL_OF_RASTER));
  if (!file || file->GetRasterCount() == 0) return file != nullptr;
  double value = 0;
  return file->GetRasterBand(file->GetRasterCount())
             ->RasterIO(GF_Read, file->GetRasterXSize() - 1, file->GetRasterYSize() - 1, 1, 1, &value, 1, 1,
                        GDT_Float64, 0, 0, nullptr) == CE_None;
}

}  // namespace

Sink::Sink(const Target& target, const Layer& layer, int cols, int rows, const Georeference& georeference,
           int tile_side)
    : target_(target),
      layer_(layer),
      driver_(driver_for(target.path, GDAL_DCAP_RASTER)),
      staged_(target.path) {
  require_no_other_layers(target.path, {std::filesystem::path(target.path).stem()});
  const GdalErrors errors;
  if (!GDALValidateCreationOptions(driver_, target.creation_options.List()))
    fail("Cannot write ", target.path, ": ", errors.warning());
  for (const char* codec :
       {driver_->GetDescription(), target.creation_options.FetchNameValueDef("COMPRESS", "")}) {
    if (STARTS_WITH_CI(codec, "JP") || EQUAL(codec, "WEBP"))
      fail("Cannot write ", target.path, ": ", codec, " would change the values");
  }
  const GDALDataType type = file_type(layer, target);
  const CPLStringList types(CSLTokenizeString(driver_->GetMetadataItem(GDAL_DMD_CREATIONDATATYPES)));
  if (types.FindString(GDALGetDataTypeName(type)) < 0) {
    fail("Cannot write ", target.path, ": its format has no ", GDALGetDataTypeName(type), " pixels");
  }

  const bool direct = is_geotiff(driver_);
  CPLStringList options =
      geotiff_options(layer, tile_side, direct ? target.creation_options : CPLStringList());
  tiff_.reset(GetGDALDriverManager()->GetDriverByName("GTiff")->Create(
      (direct ? staged_.path() : staged_.scratch_path()).c_str(), cols, rows, int(layer.band_names.size()),
      type, options.List()));
  errors.require(tiff_ != nullptr, "Cannot write ", target.path);
  describe(georeference);
  tiff_->GetRasterBand(1)->GetBlockSize(&block_.cols, &block_.rows);
  buffer_.resize(block_.area() * GDALGetDataTypeSizeBytes(type));
}

Sink::~Sink() {
  const GdalErrors quiet;
  tiff_.reset();
}

void Sink::describe(const Georeference& georeference) const {
  georeference.apply_to(*tiff_);
  for (const auto& [key, value] : layer_.metadata) tiff_->SetMetadataItem(key.c_str(), value.c_str());
  for (int b = 0; b < tiff_->GetRasterCount(); ++b) {
    GDALRasterBand& band = *tiff_->GetRasterBand(b + 1);
    band.SetDescription(layer_.band_names[b].c_str());
    if (!layer_.band_units.empty()) band.SetUnitType(layer_.band_units[b].c_str());
    band.SetNoDataValue(target_.nodata.value_or(layer_.nodata));
    if (layer_.is_class_map()) set_legend(band, layer_.legend);
  }
}

void Sink::set_time(const std::string& time) {
  if (!time.empty()) tiff_->SetMetadataItem(kTime, time.c_str());
}

void Sink::replace_nodata(const LayerPixels& pixels) const {
  if (!target_.nodata) return;
  if (layer_.is_class_map())
    std::ranges::replace(pixels.codes, uint16_t(layer_.nodata), uint16_t(*target_.nodata));
  const auto is_nan = [](float value) { return std::isnan(value); };
  std::ranges::replace_if(pixels.values, is_nan, float(*target_.nodata));
}

// Block by block, past GDAL's cache, which would cost a copy and an allocation more for each.
void Sink::write(const Rect& rect, const LayerPixels& pixels) {
  const GdalErrors errors;
  const int bands = tiff_->GetRasterCount();
  replace_nodata(pixels);
  const GDALDataType from = layer_.is_class_map() ? GDT_UInt16 : GDT_Float32,
                     to = tiff_->GetRasterBand(1)->GetRasterDataType();
  const int from_size = GDALGetDataTypeSizeBytes(from), to_size = GDALGetDataTypeSizeBytes(to);
  for (const Rect& tile : rect.tiles(block_.cols, block_.rows)) {
    if (tile.area() < block_.area()) std::ranges::fill(buffer_, std::byte{0});
    for (int b = 0; b < bands; ++b) {
      for (int y = 0; y < tile.rows; ++y) {
        const size_t first = b * rect.area() + rect.index(tile.x, tile.y + y);
        GDALCopyWords(&pixels.bytes()[first * from_size], from, from_size,
                      &buffer_[size_t(y) * block_.cols * to_size], to, to_size, tile.cols);
      }
      const CPLErr status =
          tiff_->GetRasterBand(b + 1)->WriteBlock(tile.x / block_.cols, tile.y / block_.rows, buffer_.data());
      errors.require(status == CE_None && !errors.failed(), "Cannot write ", target_.path);
    }
  }
}

void Sink::close() {
  const GdalErrors errors;
  if (!is_geotiff(driver_)) {
    tiff_->FlushCache();
    GDALDatasetUniquePtr copy(driver_->CreateCopy(staged_.path().c_str(), tiff_.get(), false,
                                                  const_cast<char**>(target_.creation_options.List()),
                                                  nullptr, nullptr));
    errors.require(copy != nullptr, "Cannot write ", target_.path);
    copy.reset();
    const bool is_netcdf = std::string_view(driver_->GetDescription()) == "netCDF";
    errors.require(!driver_->GetMetadataItem(GDAL_DCAP_OPEN) || has_its_end(staged_.path()), "Cannot write ",
                   target_.path);
    errors.require(!is_netcdf || name_netcdf_bands(staged_.path(), layer_.band_names), "Cannot write ",
                   target_.path);
  }
  tiff_.reset();
  errors.require(!errors.failed(), "Cannot write ", target_.path);
}

}  // namespace nephos
