// What AssessMap found, as a page and as figures.
#pragma once

#include <string>
#include <vector>

#include "core/accuracy/estimates.h"
#include "core/map_class.h"

namespace nephos {

struct MapAssessment {
  enum class Reference { kPoints, kPolygons, kCensus };

  std::string map_name, reference_name, time;
  Reference reference = Reference::kPoints;
  // Whether every place had a known chance to be in the reference. Nothing if that is not known.
  std::optional<bool> probability_sample;
  bool other_strata = false;  // than the map's classes
  int64_t units = 0;          // points, shapes or pixels

  std::vector<MapClass> classes;  // by ascending code
  std::vector<double> mapped_areas;
  bool in_metres = true;  // or else in the map's own units
  double area = 0;        // that the figures describe
  Accuracy accuracy;
  std::vector<std::vector<int64_t>> counts;  // of points or pixels, as in the error matrix

  std::vector<std::string> warnings;
  std::string picture;  // of the map, as a PNG in base 64

  // One sentence each.
  std::string headline() const;
  std::string method() const;
};

std::string to_html(const MapAssessment& assessment);
std::string to_json(const MapAssessment& assessment);

}  // namespace nephos
