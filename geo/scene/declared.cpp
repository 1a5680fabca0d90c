#include "geo/scene/declared.h"

#include <array>
#include <regex>
#include <set>

#include <gdal_rat.h>

#include "geo/gdal_support.h"
#include "geo/modis/counts.h"
#include "geo/products/netcdf.h"
#include "geo/products/sentinel2.h"
#include "geo/scene/truncation.h"

namespace nephos {
namespace {

// HDF4 gives a variable's attributes to the dataset, and netCDF to the band.
std::string item(GDALRasterBand& band, const std::string& key) {
  const char* own = band.GetMetadataItem(key.c_str());
  return own ? own : metadata(*band.GetDataset(), key.c_str());
}

std::vector<std::string> words_in(const std::string& list) {
  const CPLStringList words(CSLTokenizeString2(list.c_str(), "{, }", 0));
  return {words.List(), words.List() + words.size()};
}

double number_in(const std::string& word) { return CPLAtof(word.c_str()); }

std::optional<Range> range_in(const std::string& list) {
  const auto ends = words_in(list);
  return ends.size() == 2 ? std::optional(Range{number_in(ends[0]), number_in(ends[1])}) : std::nullopt;
}

std::optional<Range> valid_range_of(GDALRasterBand& band) {
  const std::string low = item(band, "valid_min"), high = item(band, "valid_max");
  if (const auto both = range_in(item(band, "valid_range")); both || (low.empty() && high.empty()))
    return both;
  return Range{low.empty() ? -HUGE_VAL : number_in(low), high.empty() ? HUGE_VAL : number_in(high)};
}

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

std::vector<uint16_t> middle_row(GDALRasterBand& band) {
  std::vector<uint16_t> row(band.GetXSize());
  const CPLErr status = band.RasterIO(GF_Read, 0, band.GetYSize() / 2, band.GetXSize(), 1, row.data(),
                                      band.GetXSize(), 1, GDT_UInt16, 0, 0, nullptr);
  return status == CE_None ? row : std::vector<uint16_t>();
}

// While the granule lies beside a whole copy, the pixels tell the plane.
std::optional<size_t> plane_by_pixels(GDALRasterBand& band, const std::string& scales) {
  const GdalErrors quiet;
  const std::string folder = CPLGetDirname(band.GetDataset()->GetDescription()),
                    named = item(band, "LOCALGRANULEID");
  const CPLStringList siblings(VSIReadDir(folder.c_str()));
  const std::vector<uint16_t> own = middle_row(band);
  std::set<size_t> planes;
  for (int i = 0; i < siblings.size() && planes.empty() && !own.empty(); ++i) {
    if (named.empty() ? !EQUAL(CPLGetExtension(siblings[i]), "hdf") : named != siblings[i]) continue;
    const GDALDatasetUniquePtr granule(
        GDALDataset::Open(text(folder, "/", siblings[i]).c_str(), GDAL_OF_RASTER));
    for (const std::string& name : granule ? subdatasets_of(*granule) : std::vector<std::string>()) {
      const GDALDatasetUniquePtr array(GDALDataset::Open(name.c_str(), GDAL_OF_RASTER));
      for (int number = 1; array && number <= array->GetRasterCount(); ++number) {
        GDALRasterBand& plane = *array->GetRasterBand(number);
        if (item(plane, scales) == item(band, scales) && middle_row(plane) == own) planes.insert(number - 1);
      }
    }
  }
  return planes.size() == 1 ? std::optional(*planes.begin()) : std::nullopt;
}

// Which plane of the granule's array a band is, counting from 0. The array's attributes list all planes, and
// are copied whole whichever bands are.
std::optional<size_t> plane_of(GDALRasterBand& band, const std::string& scales) {
  if (is_of_driver(*band.GetDataset(), {"HDF4Image", "netCDF", "HDF5Image"})) return band.GetBand() - 1;
  const char* source = band.GetMetadataItem("source_0", "vrt_sources");
  const CPLXMLTreeCloser tree(source ? CPLParseXMLString(source) : nullptr);
  const std::string file = tree ? CPLGetXMLValue(tree.get(), "SourceFilename", "") : "";
  if (!file.starts_with("HDF4_") && !file.starts_with("NETCDF:")) return plane_by_pixels(band, scales);
  return std::atoi(CPLGetXMLValue(tree.get(), "SourceBand", "1")) - 1;
}

bool read_modis_level_1b(GDALRasterBand& band, Declared& found) {
  const std::string quantity = item(band, "reflectance_scales").empty() ? "radiance" : "reflectance";
  const auto scales = words_in(item(band, quantity + "_scales")),
             offsets = words_in(item(band, quantity + "_offsets")),
             names = words_in(item(band, "band_names"));
  if (scales.empty() || scales.size() != offsets.size() || band.GetRasterDataType() != GDT_UInt16)
    return false;
  const size_t plane = scales.size() == 1 ? 0 : plane_of(band, quantity + "_scales").value_or(SIZE_MAX);
  if (plane >= scales.size()) {
    fail(band.GetDataset()->GetDescription(),
         " is a copy of MODIS counts, which does not say which band each of its ", quantity,
         "_scales is for: give the granule itself, or copy it with ImportMODIS");
  }
  const double scale = number_in(scales[plane]);
  found.calibration = {scale, -number_in(offsets[plane]) * scale, modis::kUnusable};
  found.modis_band = plane < names.size() ? names[plane] : "unknown";
  found.info = modis::band_info(found.modis_band, quantity == "radiance");
  if (plane >= names.size()) found.info.name.clear();
  found.changed = "MODIS's flags and radiances";
  return true;
}

// Levels 2 and 3 have three conventions for one pair of attributes, and only the product's name tells which.
bool read_modis_product(GDALRasterBand& band, Declared& found) {
  const double factor = number_in(item(band, "scale_factor")), offset = number_in(item(band, "add_offset"));
  // A copy whose values were rescaled keeps the attributes, but not the scale.
  if (!(factor > 0) || std::abs(found.calibration.scale / factor - 1) > 1e-6 ||
      !GDALDataTypeIsInteger(band.GetRasterDataType()))
    return false;
  static const std::regex name(R"(M[OYC]D(ATML2|\d\d).*)");
  const std::vector<std::string> files = files_of(*band.GetDataset());
  std::string known = metadata(*band.GetDataset(), "SHORTNAME");
  if (known.empty() && !files.empty() && !is_of_driver(*band.GetDataset(), {"netCDF"}))
    known = CPLGetFilename(files.front().c_str());
  std::smatch match;
  if (known.size() > 255 || !std::regex_match(known, match, name)) return false;
  const int product = std::atoi(match.str(1).c_str());
  const Calibration shown = found.calibration;
  Calibration& right = found.calibration;
  right.scale = (product == 9 || product == 13) && factor > 1 ? 1 / factor : shown.scale;
  right.offset = product <= 9 || product == 13 || product == 35 ? -offset * right.scale : offset;
  found.valid = valid_range_of(band);
  if (found.valid && found.valid->high < found.valid->low) found.valid.reset();
  if (right.scale != shown.scale || right.offset != shown.offset || found.valid)
    found.changed = "MODIS's scale and valid range";
  return true;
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
  if (read_modis_level_1b(band, found) || read_modis_product(band, found) || read_sentinel2(band, found))
    return found;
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
