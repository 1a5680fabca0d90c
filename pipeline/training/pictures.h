// The pictures of a training report: in colour if the images have three bands, and else of one band.
#pragma once

#include <map>

#include "core/training/report.h"
#include "pipeline/training/scenes.h"

namespace nephos {

// Adds a few examples of each class, the labels that look wrong, and the map around the labels of one image.
void add_pictures(Report& report, const Scenes& scenes, const std::map<int, Range>& ranges);

}  // namespace nephos
