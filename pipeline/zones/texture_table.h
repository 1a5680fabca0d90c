// ZonalTexture's work, from an image and a layer to a table.
#pragma once

#include "core/texture/choices.h"
#include "geo/log.h"
#include "geo/scene/source.h"

namespace nephos {

struct ZonalJob {
  std::string zones, layer;  // without the first, the image is one zone
  double buffer = 0;
  TextureChoices texture;
  std::string path;
  size_t memory = 0;
};

// Returns how many rows it wrote.
size_t write_zonal_texture(Source& image, const ZonalJob& job, const Log& log, const Progress& progress);

}  // namespace nephos
