#include "geo/modis/attributes.h"

#include <regex>
#include <set>

#include "geo/modis/counts.h"
#include "geo/scene/attributes.h"

namespace nephos::modis {
namespace {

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

bool read_level_1b(GDALRasterBand& band, Declared& found) {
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
  found.calibration = {scale, -number_in(offsets[plane]) * scale, kUnusable};
  const std::string name = plane < names.size() ? names[plane] : "unknown";
  found.resolve_flags = [aggregates = aggregates_cloud(name)](std::span<uint16_t> counts) {
    for (uint16_t& count : counts) count = usable_count(count, 0, aggregates);
  };
  found.info = band_info(name, quantity == "radiance");
  if (plane >= names.size()) found.info.name.clear();
  found.changed = "MODIS's flags and radiances";
  return true;
}

// Levels 2 and 3 have three conventions for one pair of attributes, and only the product's name tells which.
bool read_product(GDALRasterBand& band, Declared& found) {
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

}  // namespace

bool read_attributes(GDALRasterBand& band, Declared& found) {
  return read_level_1b(band, found) || read_product(band, found);
}

}  // namespace nephos::modis
