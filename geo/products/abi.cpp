#include "geo/products/abi.h"

#include <iomanip>

#include "geo/gdal_support.h"
#include "geo/products/netcdf.h"

namespace nephos {

void add_abi(const std::vector<BandFile>& files, Stack& stack) {
  for (const BandFile& file : files) {
    const NetcdfFile netcdf(file.path);
    const bool radiance = !netcdf.has("CMI");
    stack.add(open_raster(
        text("NETCDF:\"", std::filesystem::absolute(file.path).string(), radiance ? "\":Rad" : "\":CMI")));
    Stack::Entry& entry = stack.entries.back();
    const bool solar = file.band <= "C06";
    entry.declared.info = {file.band, solar ? "reflectance" : "K"};
    if (!radiance) continue;

    const auto constant = [&](const char* name) {
      const std::optional<double> value = netcdf.scalar(name);
      if (!value) fail(file.path, " lacks ", name, ", without which its radiance cannot be calibrated");
      return *value;
    };
    if (solar) {
      entry.declared.calibration.scale *= constant("kappa0"),
          entry.declared.calibration.offset *= constant("kappa0");
    } else {
      entry.curve = [fk1 = constant("planck_fk1"), fk2 = constant("planck_fk2"), bc1 = constant("planck_bc1"),
                     bc2 = constant("planck_bc2")](double value) {
        return (fk2 / std::log(fk1 / value + 1) - bc1) / bc2;
      };
    }
  }
  stack.processing = {{kSensor, "GOES ABI"}, {kSunCorrected, "NO"}};
}

std::optional<BandFile> abi_band_in(const std::string& path) {
  const NetcdfFile netcdf(path);
  const std::optional<double> band = netcdf.has("Rad") ? netcdf.scalar("band_id") : std::nullopt;
  if (!band) return std::nullopt;
  return BandFile{path, "", text("C", std::setw(2), std::setfill('0'), int(*band))};
}

}  // namespace nephos
