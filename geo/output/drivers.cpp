#include "geo/output/drivers.h"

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

}  // namespace nephos
