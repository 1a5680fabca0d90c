// Bands of several files as one image: a VRT, so that GDAL does the reading and the resampling.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "geo/scene/declared.h"

namespace nephos {

struct Stack {
  struct Entry {
    std::shared_ptr<GDALDataset> dataset;  // its description opens it again
    int band;
    Declared declared;
    bool masked = false;                  // whether GDAL's mask applies, besides the no-data value
    int colour = 0;                       // 1, 2 or 3 for the red, green or blue of a palette's entries
    std::function<double(double)> curve;  // from the calibrated value to the physical one, if that is not it
  };

  // All bands but alpha. A palette gives its colours, unless it names classes.
  void add(const std::shared_ptr<GDALDataset>& dataset);
  // The first of the datasets with the most pixels.
  GDALDataset& finest() const;
  // The VRT on the pixels of `grid`. `resampling` is a method of gdalwarp, or "auto". Files within
  // `folder` are named relative to it.
  std::string xml(GDALDataset& grid, const std::string& resampling = "auto",
                  const std::filesystem::path& folder = {}) const;

  std::vector<Entry> entries;
  std::map<std::string, std::string> processing;
  std::vector<std::string> files;
};

// Whether the band's palette holds a picture, and not the colours of classes or its own indices.
bool is_paletted_picture(GDALRasterBand& band);

}  // namespace nephos
