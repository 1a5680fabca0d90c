#pragma once

#include <map>

#include "core/training/report.h"
#include "pipeline/training/scenes.h"

namespace nephos {

// Adds pictures of a few patterns of each class: in colour if the images have three bands, else of one band.
void add_patches(Report& report, const Scenes& scenes, const std::map<int, Range>& ranges);

}  // namespace nephos
