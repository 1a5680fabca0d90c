// A stratified random sample of a class raster, as a layer of points to label.
#pragma once

#include <string>
#include <vector>

#include "core/accuracy/allocation.h"
#include "pipeline/maps/class_map.h"

namespace nephos {

// The fields that record how a point was drawn. Their names fit a shapefile.
constexpr const char *kStratumField = "stratum", *kStratumNameField = "strat_name",
                     *kStratumAreaField = "strat_area";

struct SampleOptions {
  SampleDesign design;
  std::vector<double> expected_accuracies;  // one for all classes, or one for each
  int seed = 0;
};

// Returns the lines of a summary.
std::vector<std::string> write_sample(const ClassMap& map, const std::string& path,
                                      const SampleOptions& options, const Log& log, const Progress& progress);

}  // namespace nephos
