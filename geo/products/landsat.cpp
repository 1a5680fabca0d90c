#include "geo/products/landsat.h"

#include <numbers>

#include "geo/gdal_support.h"

namespace nephos {
namespace {

// The first value of each key. Level 2 repeats its keys further down, for the level 1 that it came from.
class Mtl {
 public:
  explicit Mtl(const std::string& path) {
    const GdalErrors quiet;
    const CPLStringList lines(CSLLoad2(path.c_str(), 10'000, 100'000, nullptr));
    for (int i = 0; i < lines.size(); ++i) {
      const CPLStringList words(CSLTokenizeString2(lines[i], "= \t", CSLT_HONOURSTRINGS));
      if (words.size() == 2) items_.emplace(words[0], words[1]);
    }
  }

  std::optional<double> number(const std::string& key) const {
    return items_.contains(key) ? parse_number<double>(items_.at(key)) : std::nullopt;
  }

 private:
  std::map<std::string, std::string> items_;
};

void calibrate(const Mtl& mtl, const std::string& band, bool surface, Stack::Entry& entry) {
  Calibration& calibration = entry.declared.calibration;
  const auto use = [&](const std::string& quantity, const std::string& of, const char* unit) {
    const auto scale = mtl.number(text(quantity, "_MULT_BAND_", of)),
               offset = mtl.number(text(quantity, "_ADD_BAND_", of));
    if (!scale || !offset || *scale <= 0) return false;
    calibration.scale = *scale, calibration.offset = *offset, entry.declared.info.unit = unit;
    return true;
  };
  if (surface && use("TEMPERATURE", "ST_B" + band, "K")) return;
  if (use("REFLECTANCE", band, "reflectance")) {
    const double sun = std::sin(mtl.number("SUN_ELEVATION").value_or(0) * std::numbers::pi / 180);
    if (!surface && sun > 0) calibration.scale /= sun, calibration.offset /= sun;
    return;
  }
  const auto k1 = mtl.number("K1_CONSTANT_BAND_" + band), k2 = mtl.number("K2_CONSTANT_BAND_" + band);
  if (surface || !use("RADIANCE", band, "W/m2/sr/um") || !k1 || !k2) return;
  entry.curve = [k1 = *k1, k2 = *k2](double radiance) { return k2 / std::log(k1 / radiance + 1); };
  entry.declared.info.unit = "K";
}

// Bands of one number differ between these instruments.
const char* sensor_of(const std::string& scene) {
  if (scene[1] == 'M') return "Landsat MSS";
  const bool newer =
      scene[1] == 'C' || scene[1] == 'O' || scene.starts_with("LT08") || scene.starts_with("LT09");
  return newer ? "Landsat OLI/TIRS" : "Landsat TM/ETM+";
}

}  // namespace

void add_landsat(const std::vector<BandFile>& files, Stack& stack) {
  const std::string scene = CPLString(files.front().scene).toupper();
  const std::string path =
      std::filesystem::path(files.front().path).replace_filename(files.front().scene + "_MTL.txt");
  const Mtl mtl(path);
  const bool surface = scene.find("_L2S") != std::string::npos;
  for (const BandFile& file : files) {
    const std::string band = CPLString(file.band).toupper();
    if (band == "B8") continue;
    stack.add(open_raster(file.path));
    Stack::Entry& entry = stack.entries.back();
    entry.declared.info.name = band;
    // A band that was converted keeps its name, but not its type.
    if (!GDALDataTypeIsInteger(entry.dataset->GetRasterBand(1)->GetRasterDataType())) continue;
    // 0 is fill, whatever else a tool has tagged since.
    double& nodata = entry.declared.calibration.file_nodata;
    if (std::isnan(nodata)) nodata = 0;
    if (nodata != 0) entry.declared.valid = {1, UINT16_MAX};
    calibrate(mtl, band.substr(1), surface, entry);
  }
  stack.files.push_back(path);
  stack.processing[kSensor] = sensor_of(scene);
  stack.processing[kLevel] = surface ? "surface" : "top of atmosphere";
}

}  // namespace nephos
