// Scenes as their providers deliver them: a file for each band, in a folder or an archive.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "geo/scene/stack.h"

namespace nephos {

struct BandFile {
  std::string path, scene, band;  // the scene's name, and the band's as in B4 or C13
};

struct Product {
  Stack stack;
  std::string stem;
};

// Names in the order given, with the band files of one scene together.
std::vector<std::vector<std::string>> group_band_files(const std::vector<std::string>& names);

// Of one such group of several files; or of a folder, an archive, a metadata file or an ABI file. Nothing for
// any other name.
std::optional<Product> open_product(const std::vector<std::string>& names);

// The files in a folder or a zip or tar archive, at any depth, under names that GDAL opens.
std::vector<std::string> files_in(const std::string& path);

}  // namespace nephos
