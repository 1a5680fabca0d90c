// Which networks a committee is made of. The constants were chosen on the suite of docs/performance.md, and
// are the same for every image.
#pragma once

#include <optional>
#include <vector>

#include "core/committee/committee.h"
#include "core/training/samples.h"

namespace nephos {

// Members with a scale and a weight, and as yet no patterns.
struct Design {
  std::vector<Member> narrow;  // the pixel, and windows of up to 80 pixels
  std::vector<Member> wide;    // for patterns that only windows of hundreds of pixels hold; often none

  std::vector<Member> all() const;
};

// No window is wider than `largest_radius` allows, if that is given. Otherwise the labels bound the wide
// ones.
Design design_committee(const Spectrum& spectrum, const std::vector<Sample>& samples,
                        std::optional<int> largest_radius);

// The largest radius that the labels support. A window is no wider than a typical labelled area, and a
// typical class's areas hold fifteen windows. A wider one would learn the surroundings of the labels, from
// too few independent samples to notice.
int supported_radius(const std::vector<Sample>& samples);

// The wide networks' share of the vote, from each kind's held-out skill: 0 by chance and 1 without an error.
// Labels lie inside areas, which flatters wide windows, so these must lead by far.
double share_of_wide(double narrow_skill, double wide_skill);

}  // namespace nephos
