// The span of a band's values that the grey levels divide.
#pragma once

#include <map>
#include <optional>

#include "core/texture/auto_range.h"
#include "geo/scene/source.h"
#include "pipeline/ranks/team.h"

namespace nephos {

// The ends that the user has fixed.
struct RangeChoice {
  std::optional<double> low, high;
  std::map<int, Range> by_band = {};  // in place of those

  bool complete(int band) const { return (low && high) || by_band.contains(band); }
  // `automatic` is nothing where the band has no valid pixel.
  Range resolve(std::optional<Range> automatic, int band) const;
};

// From words such as 2:0:255.
std::map<int, Range> parse_band_ranges(const std::vector<std::string>& words);

// Over the whole source, whichever rank reads which strip.
std::map<int, std::optional<Range>> automatic_ranges(Source& source, const std::vector<int>& bands,
                                                     const Team& team);

// Sets the recipe's ranges, reading the whole of each band for which `choice` is not complete.
void find_ranges(Recipe& recipe, Source& source, const RangeChoice& choice, const Team& team = {});

}  // namespace nephos
