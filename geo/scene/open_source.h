// Images by the names that users give. Of OTB's extended-filename options, `bands` and `sdataidx` are
// honoured.
#pragma once

#include "geo/scene/source.h"

namespace nephos {

// A scene in physical values: any raster, a product as it is delivered, or the band files of one scene.
std::shared_ptr<Source> open_source(const std::vector<std::string>& names);
inline std::shared_ptr<Source> open_source(const std::string& name) { return open_source(std::vector{name}); }

// A class raster or a mask, whose palette and zeros mean what they say.
std::shared_ptr<Source> open_codes(const std::string& name);

struct StackOptions {
  std::vector<std::string> band_names;  // none, or one for each band
  std::string resampling = "auto";
};
// Writes a VRT of the bands of all the scenes, on the pixels of the first. Returns the bands' names.
std::vector<std::string> write_stack(const std::vector<std::string>& names, const std::string& path,
                                     const StackOptions& options);

}  // namespace nephos
