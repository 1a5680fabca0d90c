#include "geo/output/drivers.h"

#include <array>

#include "geo/gdal_support.h"

namespace nephos {

GDALDriver* driver_for(const std::filesystem::path& file, const char* kind) {
  const GdalErrors registered;
  const std::string extension = file.extension().string();
  GDALDriverManager& drivers = *GetGDALDriverManager();
  // A VRT would point to the intermediate file, which does not stay.
  for (int i = 0; !extension.empty() && !EQUAL(extension.c_str(), ".vrt") && i < drivers.GetDriverCount();
       ++i) {
    GDALDriver* driver = drivers.GetDriver(i);
    const bool writes =
        driver->GetMetadataItem(GDAL_DCAP_CREATE) || driver->GetMetadataItem(GDAL_DCAP_CREATECOPY);
    const CPLStringList extensions(CSLTokenizeString(driver->GetMetadataItem(GDAL_DMD_EXTENSIONS)));
    if (writes && driver->GetMetadataItem(kind) && extensions.FindString(extension.c_str() + 1) >= 0)
      return driver;
  }
  fail("Cannot write ", file.string(), ": no format is known for the extension '", extension, "'");
}

void require_no_other_layers(const std::string& file, const std::vector<std::string>& own) {
  const GdalErrors quiet;
  constexpr std::array<const char*, 3> kDatabases{"GPKG", "SQLite", nullptr};
  const GDALDatasetUniquePtr existing(
      GDALDataset::Open(file.c_str(), GDAL_OF_VECTOR | GDAL_OF_RASTER, kDatabases.data()));
  if (!existing) return;
  std::vector<std::string> names =
      first_column(*existing, "SELECT table_name FROM gpkg_contents");  // with images
  for (OGRLayer* layer : existing->GetLayers()) names.emplace_back(layer->GetName());
  for (const std::string& name : names) {
    if (name != "layer_styles" && std::ranges::count(own, name) == 0)
      fail("Writing ", file, " would destroy its layer '", name,
           "': choose another file, or delete this one first");
  }
}

}  // namespace nephos
