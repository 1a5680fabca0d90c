#include "geo/scene/declared.h"

#include <array>

#include <gdal_rat.h>

#include "geo/gdal_support.h"
#include "geo/modis/attributes.h"
#include "geo/products/netcdf.h"
#include "geo/products/sentinel2.h"
#include "geo/scene/attributes.h"
#include "geo/scene/truncation.h"

namespace nephos {
namespace {

// CF wants the range of a packed variable in stored values, but many files give physical ones, as floats.
void read_valid_range(GDALRasterBand& band, Declared& found) {
  std::optional<Range> range = valid_range_of(band);
  if (!range) return;
  const GDALDataType type = band.GetRasterDataType();
  const double values = std::ldexp(1.0, GDALGetDataTypeSizeBits(type)), scale = found.calibration.scale,
               offset = found.calibration.offset;
  const bool integers = GDALDataTypeIsInteger(type);
  if (integers && scale > 0 && (scale != 1 || offset != 0) && has_float_valid_range(band)) {
    const Range stored{std::round((range->low - offset) / scale), std::round((range->high - offset) / scale)};
    const auto fits = [&](double end) { return std::isinf(end) || std::abs(end) <= values; };
    if (fits(stored.low) && fits(stored.high)) range = stored, found.changed = "the valid range";
  }
  // netCDF 3 writes the ends of an unsigned range as signed numbers. Signed bytes are read with their sign.
  if (integers && range->high < range->low) range->high += values;
  if (metadata(band, "PIXELTYPE", "IMAGE_STRUCTURE") == "SIGNEDBYTE" && range->high > INT8_MAX) return;
  // The text of a float's end has fewer digits than its pixels.
  if (!integers)
    *range = {range->low - 1e-7 * std::abs(range->low), range->high + 1e-7 * std::abs(range->high)};
  if (range->low <= range->high) found.valid = range;
  if (!is_of_driver(*band.GetDataset(), {"netCDF"})) found.changed = "the valid range";
}

void add_names_from_table(const GDALRasterAttributeTable& table, std::map<int, std::string>& names) {
  int codes = table.GetColOfUsage(GFU_MinMax), texts = table.GetColOfUsage(GFU_Name);
  for (int column = 0; column < table.GetColumnCount(); ++column) {
    if (codes < 0 && EQUAL(table.GetNameOfCol(column), "Value")) codes = column;
    if (texts < 0 && table.GetTypeOfCol(column) == GFT_String) texts = column;
  }
  for (int row = 0; texts >= 0 && row < table.GetRowCount(); ++row) {
    const std::string name = table.GetValueAsString(row, texts);
    if (!name.empty()) names[codes < 0 ? row : table.GetValueAsInt(row, codes)] = name;
  }
}

}  // namespace

Declared Declared::of(GDALRasterBand& band) {
  int has_nodata = 0;
  const double nodata = band.GetNoDataValue(&has_nodata);
  Declared found;
  found.calibration = {band.GetScale(), band.GetOffset(), has_nodata ? nodata : NAN};
  found.info = {band.GetDescription(), band.GetUnitType()};
  if (found.info.name.empty() && band.GetDataset()->GetRasterCount() == 1)
    found.info.name = item(band, "NETCDF_VARNAME");
  found.valid = range_in(item(band, kValidRange));
  if (modis::read_attributes(band, found) || read_sentinel2(band, found)) return found;
  // Copies in other formats keep the attribute even when their values have changed.
  if (is_of_driver(*band.GetDataset(), {"netCDF", "HDF4Image", "HDF5Image"})) read_valid_range(band, found);
  return found;
}

std::map<std::string, std::string> processing_of(GDALDataset& dataset) {
  std::map<std::string, std::string> items = sentinel2_processing(metadata(dataset, "PRODUCT_TYPE"));
  for (const char* key : {kSensor, kLevel, kSunCorrected}) {
    if (const char* value = dataset.GetMetadataItem(key)) items[key] = value;
  }
  return items;
}

std::map<int, std::string> class_names_of(GDALRasterBand& band) {
  std::map<int, std::string> names;
  const auto codes = words_in(item(band, "flag_values")), meanings = words_in(item(band, "flag_meanings"));
  // A scaled measurement may have flags too, outside its range.
  for (size_t i = 0; codes.size() == meanings.size() && band.GetScale() == 1 && i < codes.size(); ++i)
    names[std::atoi(codes[i].c_str())] = meanings[i];
  if (const GDALRasterAttributeTable* table = band.GetDefaultRAT()) add_names_from_table(*table, names);
  for (CSLConstList entry = band.GetMetadata(); entry && *entry; ++entry) {
    const std::string_view key = split(*entry, '=').front();
    const auto code = key.starts_with("CLASS_") ? parse_number<int>(key.substr(6)) : std::nullopt;
    if (code) names[*code] = std::string_view(*entry).substr(key.size() + 1);
  }
  const char* const* categories = band.GetCategoryNames();
  for (int code = 0; categories && categories[code]; ++code) {
    if (*categories[code]) names[code] = categories[code];
  }
  return names;
}

std::map<int, Colour> class_colours_of(GDALRasterBand& band) {
  std::map<int, Colour> colours;
  const GDALColorTable* palette = band.GetColorTable();
  for (int code = 0; palette && code < palette->GetColorEntryCount(); ++code) {
    const auto [red, green, blue, alpha] = *palette->GetColorEntry(code);
    if (red + green + blue > 0) colours[code] = {uint8_t(red), uint8_t(green), uint8_t(blue)};
  }
  return colours;
}

bool is_alpha(GDALRasterBand& band) {
  if (band.GetColorInterpretation() != GCI_AlphaBand) return false;
  constexpr int kSide = 16, kAcross = 4;
  std::vector<float> values;
  for (const Rect& cell : Rect{0, 0, kAcross, kAcross}.tiles(1, 1)) {
    const Rect window = Rect{int(band.GetXSize() * (cell.x + 0.5) / kAcross),
                             int(band.GetYSize() * (cell.y + 0.5) / kAcross), kSide, kSide}
                            .cropped({0, 0, band.GetXSize(), band.GetYSize()});
    values.resize(values.size() + window.area());
    if (band.RasterIO(GF_Read, window.x, window.y, window.cols, window.rows,
                      &values[values.size() - window.area()], window.cols, window.rows, GDT_Float32, 0, 0,
                      nullptr) != CE_None)
      return true;  // the error comes again, with its cause, when the image is read
  }
  // A mask is fully opaque for the most part, even if its edges are feathered.
  std::erase(values, 0);
  return values.empty() || 2 * size_t(std::ranges::count(values, std::ranges::max(values))) >= values.size();
}

bool has_mask(GDALRasterBand& band, bool alpha_is_real) {
  const int flags = band.GetMaskFlags();
  return flags != GMF_ALL_VALID && flags != GMF_NODATA && (alpha_is_real || !(flags & GMF_ALPHA));
}

GDALDatasetUniquePtr open_raster(const std::string& name) {
  // GDAL would read a TIFF of one strip line by line, and could not go back in it.
  const CPLConfigOptionSetter whole_strips("GDAL_ENABLE_TIFF_SPLIT", "NO", true);
  GDALDatasetUniquePtr dataset = open_dataset(name, GDAL_OF_RASTER);
  // GDAL would take every valid range for stored values.
  constexpr std::array<const char*, 2> kAsStored{"HONOUR_VALID_RANGE=NO", nullptr};
  if (is_of_driver(*dataset, {"netCDF"}) && dataset->GetRasterCount() > 0 &&
      has_float_valid_range(*dataset->GetRasterBand(1)))
    dataset = open_dataset(name, GDAL_OF_RASTER, kAsStored.data());
  require_whole(*dataset);
  return dataset;
}

}  // namespace nephos
