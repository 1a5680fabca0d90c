// Images to read blocks from.
#pragma once

#include <cmath>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/block.h"
#include "core/colour.h"
#include "geo/place/georeference.h"
#include "geo/scene/fill.h"

namespace nephos {

// The metadata items that say how an image's values were made. Outputs of the same values carry them on.
constexpr const char *kSensor = "NEPHOS_SENSOR", *kLevel = "NEPHOS_LEVEL",
                     *kSunCorrected = "NEPHOS_SUN_CORRECTED";

struct BandInfo {
  std::string name, unit;  // empty where the file does not say
  bool alpha = false;
};

// What makes pixels invalid besides the file's own no-data value and mask.
struct Validity {
  double nodata = NAN;          // a stored value
  bool keep_fill = false;       // whether untagged fill counts as data
  bool nodata_by_band = false;  // in a colour picture too, where otherwise all three colours must have it
};

// Not for two threads at once.
class Source {
 public:
  virtual ~Source() = default;

  // Reads the part of `rect` that lies in the image, reusing the block's memory.
  void read(const Rect& rect, const std::vector<int>& numbers, Block& block);
  // Memory for one pixel of a block of these bands.
  size_t bytes_per_pixel(const std::vector<int>& numbers) const;
  // Small parts from all over the image and its edges, or all of a small image.
  std::vector<Rect> sample_windows() const;

  // Those bands then count from 1.
  void select_bands(const std::vector<int>& numbers);
  // Pixels are also invalid where the mask's first band is 0 or no-data.
  void set_mask(std::shared_ptr<Source> mask);
  // Whether it has an untagged collar or gap, be that kept or not.
  bool has_collar();
  // Whether untagged fill was left out of any block so far.
  bool met_fill() const { return fill_ && fill_->met(); }
  // What a model of format 1 was shown otherwise in this image, or nothing.
  virtual std::string changed_since_format_1() { return changed_; }

  int band_count() const { return int(bands.size()); }
  int data_band_count() const;  // without alpha
  void require_bands(const std::vector<int>& numbers) const;
  void require_class_raster(const std::string& remedy = "") const;
  // A word that is a code, or one of class_names.
  int class_code(const std::string& word) const;

  std::string name;  // for messages
  std::string stem;  // for naming outputs; empty if it is no file
  std::string time;  // as in times.h; empty if it is unknown
  Rect bounds;
  Rect file_block{0, 0, 1 << 16, 1};  // what the file decodes at a time
  std::vector<BandInfo> bands;
  std::map<std::string, std::string> processing;
  Georeference georeference;
  std::map<int, std::string> class_names;  // of the first band
  std::map<int, Colour> class_colours;     // its palette
  std::vector<std::string> files;          // all that it reads
  Validity validity;

 protected:
  bool colour_ = false;         // whether its first bands are the bytes of red, green and blue
  bool declares_fill_ = false;  // whether it is known to have no untagged fill
  std::string changed_;

 private:
  // These two count bands as they were before any selection. The first fills them for block.rect.
  virtual void read_bands(const std::vector<int>& numbers, Block& block) = 0;
  virtual size_t bytes_of(const std::vector<int>& numbers) const = 0;

  std::vector<int> unselected(const std::vector<int>& numbers) const;
  void read_valid(const std::vector<int>& numbers, Block& block);
  Fill& fill();

  std::vector<int> selection_;  // empty for all
  std::unique_ptr<Fill> fill_;
  std::shared_ptr<Source> mask_;
  Block unselected_block_, colour_block_, mask_block_;
};

// Full-width strips of about `bytes`, in which to scan a source.
std::vector<Rect> strips(const Source& source, const std::vector<int>& bands, size_t bytes);
// Parts of `rect` of about so many pixels that split none of a file's blocks, unless those are far larger.
std::vector<Rect> windows(Rect block, const Rect& rect, size_t pixels);

}  // namespace nephos
