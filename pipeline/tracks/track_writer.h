// Gathers each track's places, and writes it as a line with its measures once it has ended.
#pragma once

#include <unordered_map>

#include "core/tracking/linker.h"
#include "geo/place/ground.h"
#include "geo/vector/vector_file.h"

namespace nephos {

class TrackWriter {
 public:
  static constexpr const char* kLayer = "tracks";

  struct Sighting {
    int code;
    Point centre;  // in pixels
    double area;
    bool cut;  // by the image's edge
  };

  TrackWriter(VectorFile& file, const Ground& ground, const std::map<int, std::string>& class_names);

  // `seconds` are since 1970.
  void add_frame(double seconds, std::span<const Sighting> regions, std::span<const Linker::Link> links);
  void write(std::span<const Linker::End> ended);
  size_t count() const { return count_; }

 private:
  struct Travel {
    Point metres{};  // east and north
    double seconds = 0;
  };
  struct Track {
    Sighting first, last;
    int64_t split_from;
    double start, end, largest;
    Point position;  // of `last`, in longitude and latitude if there is a CRS
    std::vector<Point> line = {};
    Travel plain = {},
           whole = {};  // the steps without a merge or a split, and those of them that are not cut
  };

  Point metres_between(Point from, Point to) const;

  VectorFile& file_;
  const Ground& ground_;
  const std::map<int, std::string>& class_names_;
  size_t layer_, count_ = 0;
  Reprojection to_globe_;
  Surface globe_;
  std::unordered_map<int64_t, Track> open_;
};

}  // namespace nephos
