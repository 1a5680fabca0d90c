#include "geo/products/sentinel2.h"

#include <array>

#include "geo/gdal_support.h"

namespace nephos {
namespace {

// By band_id.
constexpr std::array<std::string_view, 13> kBands{"B1", "B2",  "B3", "B4",  "B5",  "B6", "B7",
                                                  "B8", "B8A", "B9", "B10", "B11", "B12"};

struct Radiometry {
  std::string product_type;
  double quantification = 10'000;
  std::array<double, kBands.size()> offsets{};

  // Of the MTD_MSIL*.xml in a folder above the file.
  static std::optional<Radiometry> above(std::filesystem::path file) {
    const GdalErrors quiet;
    file = std::filesystem::absolute(file);
    for (int level = 0; level < 5; ++level) {
      file = file.parent_path();
      for (const char* name : {"MTD_MSIL2A.xml", "MTD_MSIL1C.xml"}) {
        if (VSIStatBufL status; VSIStatL((file / name).c_str(), &status) != 0) continue;
        const CPLXMLTreeCloser tree(CPLParseXMLFile((file / name).c_str()));
        quiet.require(tree != nullptr, "Cannot read ", (file / name).string());
        Radiometry found;
        found.read(tree.get());
        return found;
      }
    }
    return std::nullopt;
  }

  void read(const CPLXMLNode* node) {
    for (; node; node = node->psNext) {
      if (node->eType != CXT_Element) continue;
      const std::string_view name = node->pszValue;
      const char* value = CPLGetXMLValue(node, "", "");
      if (name == "PRODUCT_TYPE") product_type = value;
      if (name == "QUANTIFICATION_VALUE" || name.ends_with("BOA_QUANTIFICATION_VALUE"))
        quantification = CPLAtof(value);
      const size_t id = std::atoi(CPLGetXMLValue(node, "band_id", "-1"));
      if ((name == "BOA_ADD_OFFSET" || name == "RADIO_ADD_OFFSET") && id < offsets.size())
        offsets[id] = CPLAtof(value);
      read(node->psChild);
    }
  }

  void apply(const std::string& band, Declared& declared) const {
    const size_t id = std::ranges::find(kBands, band) - kBands.begin();
    if (id == kBands.size()) return;
    declared.calibration = {1 / quantification, offsets[id] / quantification, 0};
    declared.info = {band, "reflectance"};
    declared.changed = "Sentinel-2's counts as reflectance";
  }
};

}  // namespace

void add_sentinel2(const std::vector<BandFile>& files, Stack& stack) {
  const auto radiometry = Radiometry::above(files.front().path);
  for (const BandFile& file : files) {
    stack.add(open_raster(file.path));
    Declared& declared = stack.entries.back().declared;
    const std::string band = file.band[1] == '0' ? "B" + file.band.substr(2) : file.band;
    declared.info.name = band, declared.calibration.file_nodata = 0;
    if (radiometry) radiometry->apply(band, declared);
  }
  if (radiometry) stack.processing.merge(sentinel2_processing(radiometry->product_type));
}

bool read_sentinel2(GDALRasterBand& band, Declared& found) {
  GDALDataset& dataset = *band.GetDataset();
  if (!metadata(dataset, "PRODUCT_TYPE").starts_with("S2MSI") || band.GetRasterDataType() != GDT_UInt16 ||
      found.calibration.scale != 1 || found.calibration.offset != 0)
    return false;
  const std::vector<std::string> files =
      is_of_driver(dataset, {"SENTINEL2"}) ? files_of(dataset) : std::vector<std::string>();
  std::optional<Radiometry> radiometry = files.empty() ? std::nullopt : Radiometry::above(files.front());
  // A copy keeps the baseline, but not the offsets.
  if (!radiometry) {
    radiometry = Radiometry();
    radiometry->offsets.fill(CPLAtof(metadata(dataset, "PROCESSING_BASELINE").c_str()) >= 4 ? -1000 : 0);
  }
  radiometry->apply(metadata(band, "BANDNAME"), found);
  return true;
}

std::map<std::string, std::string> sentinel2_processing(const std::string& product_type) {
  if (!product_type.starts_with("S2MSI")) return {};
  return {{kSensor, "Sentinel-2 MSI"},
          {kLevel, product_type.starts_with("S2MSI2") ? "surface" : "top of atmosphere"}};
}

}  // namespace nephos
