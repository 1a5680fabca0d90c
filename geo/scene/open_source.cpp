#include "geo/scene/open_source.h"

#include "geo/extended_name.h"

#include "geo/gdal_support.h"
#include "geo/modis/granule.h"
#include "geo/scene/gdal_source.h"

namespace nephos {
namespace {

std::string subdataset(GDALDataset& container, int index) {
  const char* name = CSLFetchNameValue(container.GetMetadata("SUBDATASETS"),
                                       text("SUBDATASET_", index + 1, "_NAME").c_str());
  return name ? name : "";
}

GDALDatasetUniquePtr open_subdataset(GDALDataset& container, const std::string& index) {
  const std::string chosen = subdataset(container, parse_number<uint16_t>(index).value_or(UINT16_MAX));
  if (chosen.empty()) fail(container.GetDescription(), " has no subdataset ", index, " (they count from 0)");
  return open_dataset(chosen, GDAL_OF_RASTER);
}

[[noreturn]] void refuse_container(GDALDataset& container) {
  std::string choices;
  for (int i = 0; !subdataset(container, i).empty(); ++i) choices += " " + subdataset(container, i);
  fail(container.GetDescription(), " has no bands",
       choices.empty() ? "" : " of its own: name one of its subdatasets:", choices);
}

// The file of a 250 m MODIS granule, if the dataset is that or its counts.
std::optional<std::string> granule_behind(GDALDataset& dataset) {
  const std::vector<std::string> files = files_of(dataset);
  const bool counts = dataset.GetRasterCount() == 2 && holds_modis_counts(*dataset.GetRasterBand(1));
  if (files.empty() || (dataset.GetRasterCount() > 0 && !counts) || !modis::Granule::is_in(files.front()))
    return std::nullopt;
  return files.front();
}

}  // namespace

std::shared_ptr<Source> open_source(const std::string& extended_name) {
  const auto [path, options] = ExtendedName(extended_name);
  for (const auto& [key, value] : options) {
    if (key != "bands" && key != "sdataidx")
      fail("The option '", key, "' of ", path, " is not supported: only bands and sdataidx are");
  }
  GDALDatasetUniquePtr dataset = open_dataset(path, GDAL_OF_RASTER);
  if (options.contains("sdataidx")) dataset = open_subdataset(*dataset, options.at("sdataidx"));
  const std::optional<std::string> granule = granule_behind(*dataset);
  const int bands = granule ? 2 : dataset->GetRasterCount();
  if (bands == 0) refuse_container(*dataset);

  std::vector<unsigned> indices;
  const std::string selection = options.contains("bands") ? options.at("bands") : "1:";
  for (const int band : parse_band_list(selection, bands)) indices.push_back(band - 1);
  if (indices.empty()) fail("bands=", selection, " does not fit the ", bands, " bands of ", path);
  if (granule) return std::make_shared<modis::Granule>(*granule, indices);
  return gdal_source(path, std::move(dataset), indices);
}

}  // namespace nephos
