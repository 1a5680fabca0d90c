// What clustering found, for people and for programs. docs/clusters.md describes both.
#pragma once

#include "core/training/report.h"

namespace nephos {

struct ClusterReport {
  struct Place {
    ImagePixel at;
    double x, y;        // in the image's CRS
    std::string patch;  // a PNG file in base64
  };
  struct Cluster {
    MapClass mapped_as;
    double share;
    std::vector<Place> typical;
  };

  std::vector<Cluster> clusters;  // numbered from 1
  std::vector<MapClass> classes;
  std::vector<std::string> images, warnings;
  MapPicture map = {};
};

std::string to_json(const ClusterReport& report);
std::string to_html(const ClusterReport& report);

}  // namespace nephos
