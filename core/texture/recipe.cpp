#include "core/texture/recipe.h"

#include <set>

#include "core/text.h"

namespace nephos {

std::vector<int> Recipe::bands() const {
  std::set<int> used;
  for (const Feature& feature : features) used.insert(feature.band);
  return {used.begin(), used.end()};
}

std::vector<int> Recipe::textured_bands() const {
  std::set<int> used;
  for (const Feature& feature : features) {
    if (feature.basis() != Basis::kPixel) used.insert(feature.band);
  }
  return {used.begin(), used.end()};
}

Radius Recipe::reach() const {
  Radius reach;
  for (const Feature& feature : features) {
    reach = {greater(reach.x, feature.radius.x), greater(reach.y, feature.radius.y)};
  }
  return reach;
}

void Recipe::validate() const {
  require_between("The number of levels", levels, 2, kMaxLevels);
  for (const int band : textured_bands()) {
    if (!ranges.contains(band)) fail("Band ", band, " has no range");
    const auto [low, high] = ranges.at(band);
    if (!(low <= high && std::isfinite(high - low))) {
      fail("The range of band ", band, ", ", low, " to ", high, ", must be finite and ascending");
    }
  }
}

}  // namespace nephos
