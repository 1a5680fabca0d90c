// Labels as people have them: polygons, lines or points in any OGR format, or class rasters.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/runs.h"
#include "geo/log.h"
#include "geo/scene/source.h"

namespace nephos {

// A label file laid over one image. One thread may use it while others use theirs.
class Overlay {
 public:
  virtual ~Overlay() = default;
  // The labelled areas of some whole rows, as the longest runs of one class.
  virtual RunRows areas(const Rect& rect) = 0;
  // Told what is left of those without the invalid pixels, it notes which shapes gave a pixel.
  virtual void note_used(const RunRows& /*valid*/) {}

  // Pixels, and the shape that labels them.
  struct Claim {
    Run run;
    size_t shape;
  };
  // Those of `claims`, which ascend in y, that lie in the rows from `top` to before `bottom`.
  static std::span<const Claim> in_rows(const std::vector<Claim>& claims, int top, int bottom) {
    const auto row = [](const Claim& claim) { return claim.run.y; };
    return {std::ranges::lower_bound(claims, top, {}, row),
            std::ranges::lower_bound(claims, bottom, {}, row)};
  }

  std::vector<Claim> points;  // those inside the image, ascending in y
  std::vector<bool> used;     // for each shape of the file
  size_t contested = 0;       // pixels left unlabelled because two classes claimed them
};

class LabelFile {
 public:
  virtual ~LabelFile() = default;
  virtual std::unique_ptr<Overlay> over(const Source& image) const = 0;
  // Why nothing of it lay in the images, as far as can be told.
  virtual std::string why_empty(const Source& image) const = 0;

  std::string name;
  std::vector<std::string> files;
};

struct Labels {
  std::vector<std::shared_ptr<LabelFile>> files;  // in the order named
  std::map<int, std::string> names;               // of the classes that are known before any pixel is read
  std::map<std::string, int> text_codes;
  bool has_rasters = false;
};

// Integer classes keep their codes. Text classes are numbered from 1 in sorted order, across all the files.
// Those that `known` or a class raster names keep their numbers. An empty `layer` stands for the one that has
// the field.
Labels read_labels(const std::vector<std::string>& paths, const std::string& field, const std::string& layer,
                   const Log& log, const Labels& known = {});

}  // namespace nephos
