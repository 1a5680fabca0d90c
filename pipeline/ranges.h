// Finds the grey levels of an image's bands.
#pragma once

#include "core/texture/level_choice.h"
#include "geo/log.h"
#include "geo/scene/source.h"
#include "pipeline/ranks/team.h"

namespace nephos {

// Of the whole source, whichever rank reads which strip.
std::map<int, RangeSampler> sample_values(Source& source, const std::vector<int>& bands, const Team& team);

// Sets the recipe's ranges and steps, reading the whole of each band of which `choice` needs a sample.
void find_levels(Recipe& recipe, Source& source, const LevelChoice& choice, const Team& team = {});

void log_levels(const Recipe& recipe, const Log& log);
// What an output records of them.
std::map<std::string, std::string> level_metadata(const Recipe& recipe);

}  // namespace nephos
