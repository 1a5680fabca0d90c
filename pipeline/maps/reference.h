// What a map is assessed against, laid over that map.
#pragma once

#include "core/accuracy/map_assessment.h"
#include "pipeline/maps/class_matching.h"
#include "pipeline/maps/tally.h"

namespace nephos {

struct Reference {
  // A point, a shape, or a class of a raster.
  struct Unit {
    ReferenceClass label;
    int stratum = 0;
  };
  struct Stratum {
    std::string name;
    double area;
  };

  std::string name;
  MapAssessment::Reference kind = MapAssessment::Reference::kCensus;
  std::map<int, Unit> units;    // by zone; a raster's are its named classes
  bool is_raster = false;       // whose zones are its codes
  ZoneRuns zones;               // which do not overlap, unless they are points
  std::vector<Stratum> strata;  // if the file says how its points were drawn
  std::vector<std::string> files, warnings;
  std::string why_outside;  // should none of it be on the map
};

// Points, lines or polygons with a class in `field`, or a class raster.
Reference read_reference(const std::string& path, const std::string& field, const std::string& layer,
                         const Source& map);

}  // namespace nephos
