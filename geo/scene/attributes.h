// A band's HDF or netCDF attributes, which GDAL gives as text.
#pragma once

#include <optional>

#include "core/texture/recipe.h"
#include "geo/gdal_support.h"

namespace nephos {

// HDF4 gives a variable's attributes to the dataset, and netCDF to the band.
inline std::string item(GDALRasterBand& band, const std::string& key) {
  const char* own = band.GetMetadataItem(key.c_str());
  return own ? own : metadata(*band.GetDataset(), key.c_str());
}

inline std::vector<std::string> words_in(const std::string& list) {
  const CPLStringList words(CSLTokenizeString2(list.c_str(), "{, }", 0));
  return {words.List(), words.List() + words.size()};
}

inline double number_in(const std::string& word) { return CPLAtof(word.c_str()); }

inline std::optional<Range> range_in(const std::string& list) {
  const auto ends = words_in(list);
  return ends.size() == 2 ? std::optional(Range{number_in(ends[0]), number_in(ends[1])}) : std::nullopt;
}

inline std::optional<Range> valid_range_of(GDALRasterBand& band) {
  const std::string low = item(band, "valid_min"), high = item(band, "valid_max");
  if (const auto both = range_in(item(band, "valid_range")); both || (low.empty() && high.empty()))
    return both;
  return Range{low.empty() ? -HUGE_VAL : number_in(low), high.empty() ? HUGE_VAL : number_in(high)};
}

}  // namespace nephos
