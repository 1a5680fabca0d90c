#include "core/texture/recipe.h"

#include <algorithm>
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
  if (std::ranges::count(features, &kMaximalCorrelation, &Feature::statistic) > 0)
    fail(kMaximalCorrelation.name, " is computed only for zones, not for windows");
  validate_levels();
}

void Recipe::validate_levels() const {
  require_between("The number of levels", levels, 2, kMaxLevels);
  for (const auto& [band, steps] : uneven) {
    if (std::ssize(steps.cuts) != levels - 1 || !std::ranges::is_sorted(steps.cuts))
      fail("The ", levels, " levels of band ", band, " need ", levels - 1,
           " ascending values between its minimum and maximum");
  }
  for (const int band : textured_bands()) {
    if (!ranges.contains(band)) fail("Band ", band, " has no range");
    const auto [low, high] = ranges.at(band);
    if (!(low <= high && std::isfinite(high - low))) {
      fail("The range of band ", band, ", ", low, " to ", high, ", must be finite and ascending");
    }
  }
}

}  // namespace nephos
