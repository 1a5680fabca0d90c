// Images to read blocks from.
#pragma once

#include <cmath>
#include <memory>
#include <string>
#include <vector>

#include "core/block.h"
#include "geo/place/georeference.h"

namespace nephos {

// Not for two threads at once.
class Source {
 public:
  virtual ~Source() = default;

  // Reads the part of `rect` that lies in the image, reusing the block's memory.
  void read(const Rect& rect, const std::vector<int>& bands, Block& block);
  // Memory for one pixel of a block of these bands.
  virtual size_t bytes_per_pixel(const std::vector<int>& bands) const = 0;

  // Pixels are also invalid where they have this stored value, or where the mask's first band is 0 or
  // no-data.
  void set_nodata(double value) { user_nodata_ = value; }
  void set_mask(std::shared_ptr<Source> mask);

  void require_bands(const std::vector<int>& bands) const;
  void require_class_raster(const std::string& remedy = "") const;

  // A word that is a code, or one of class_names.
  int class_code(const std::string& word) const;

  std::string name;  // for messages
  Rect bounds;
  int band_count = 0;
  int alpha_bands = 0;  // among them
  Georeference georeference;
  std::map<int, std::string> class_names;  // of the first band
  std::vector<std::string> files;          // all that it reads

 private:
  // Fills those bands of `block` for block.rect.
  virtual void read_bands(const std::vector<int>& bands, Block& block) = 0;

  double user_nodata_ = NAN;
  std::shared_ptr<Source> mask_;
  Block mask_block_;
};

// Full-width strips of about `bytes`, in which to scan a source.
std::vector<Rect> strips(const Source& source, const std::vector<int>& bands, size_t bytes);

}  // namespace nephos
