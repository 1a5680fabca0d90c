// The pictures of a training report: in colour if the images have three bands, and else of one band.
#pragma once

#include <map>

#include "core/training/clustering/report.h"
#include "pipeline/training/scenes.h"

namespace nephos {

// Adds a few examples of each class, the labels that look wrong, and the map around the labels of one image.
void add_pictures(Report& report, const Scenes& scenes, const std::map<int, Range>& ranges);

// Adds the typical places, each in a window that is at least `width` wide, and the map of the first image.
void add_pictures(ClusterReport& report, const Model& model, int width, const Scenes& scenes,
                  const std::map<int, Range>& ranges);

}  // namespace nephos
