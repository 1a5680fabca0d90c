// Labels as people have them: polygons, lines or points in any OGR format, or class rasters.
#pragma once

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
  static constexpr int32_t kUnlabelled = -1;

  virtual ~Overlay() = default;
  // The class code of each pixel of `rect`. Returns false, and may leave `codes` alone, if none is labelled.
  virtual bool paint(const Rect& rect, std::vector<int32_t>& codes) = 0;

  std::vector<Run> points;  // those inside the image
  size_t unplaced = 0;      // shapes left out because a vertex has no place in the image's CRS
  size_t contested = 0;     // pixels left unlabelled because two classes claimed them
};

class LabelFile {
 public:
  virtual ~LabelFile() = default;
  virtual std::unique_ptr<Overlay> over(const Source& image) const = 0;
  // Why nothing of it lay in the images, as far as can be told.
  virtual std::string why_empty(const Source& image) const = 0;

  std::vector<std::string> files;
};

struct Labels {
  std::vector<std::shared_ptr<LabelFile>> files;  // in the order named
  std::map<int, std::string> names;               // of the classes that are known before any pixel is read
  std::map<std::string, int> text_codes;
};

// Integer classes keep their codes. Text classes are numbered from 1 in sorted order, across all the files.
// Those of `known` keep their numbers. An empty `layer` stands for the one that has the field.
Labels read_labels(const std::vector<std::string>& paths, const std::string& field, const std::string& layer,
                   const Log& log, const Labels& known = {});

}  // namespace nephos
