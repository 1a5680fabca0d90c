// What a file says of a band: its name, and what turns its stored values into physical ones.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include <gdal_priv.h>

#include "core/texture/recipe.h"
#include "geo/scene/source.h"

namespace nephos {

// A band's metadata item for stored values outside which pixels are invalid, as "low high".
constexpr const char* kValidRange = "NEPHOS_VALID_RANGE";

struct Declared {
  static Declared of(GDALRasterBand& band);

  BandInfo info;
  Calibration calibration;
  std::optional<Range> valid;  // stored values
  // If some stored counts are flags: turns each into a value or no-data.
  std::function<void(std::span<uint16_t>)> resolve_flags;
  std::string changed;  // what models of format 1 were not shown
};

std::map<std::string, std::string> processing_of(GDALDataset& dataset);

// From categories, an attribute table, CF's flag meanings, or the metadata that Nephos writes.
std::map<int, std::string> class_names_of(GDALRasterBand& band);

// From its palette, without the black that pads one.
std::map<int, Colour> class_colours_of(GDALRasterBand& band);

// Whether the band is tagged as alpha and holds what a mask would. GDAL tags the fourth of any four bands of
// bytes so, near infrared included.
bool is_alpha(GDALRasterBand& band);
// Whether GDAL has a mask for it besides its no-data value, and not one that is really a band of data.
bool has_mask(GDALRasterBand& band, bool alpha_is_real);

// Opens a raster as it is stored, or refuses one that is cut short.
GDALDatasetUniquePtr open_raster(const std::string& name);

}  // namespace nephos
