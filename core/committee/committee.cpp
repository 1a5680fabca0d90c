#include "core/committee/committee.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/text.h"

namespace nephos {
namespace {

void require_numbers(std::string_view what, std::span<const float> values, size_t count) {
  if (values.size() != count) fail(what, " must have ", count, " values, not ", values.size());
  for (const float value : values) require_between(what, value, -1e12F, 1e12F);
}

void validate(const Spectrum& spectrum) {
  require_between("The number of bands", int(spectrum.bands.size()), 1, kMaxCommitteeBands);
  require_between("The number of components", int(spectrum.components.size()), 1, kMaxComponents);
  int previous = 0;
  for (const BandScaling& band : spectrum.bands) {
    if (band.band <= previous) fail("The bands must ascend from 1");
    previous = band.band;
    require_between("A band's least value", band.least.value_or(1), 1e-30, 1e30);
    require_between("A band's centre", band.centre, -1e38, 1e38);
    require_between("A band's spread", band.spread, 1e-38, 1e38);
    require_between("A band's reliance", band.reliance, 0.F, 1.F);
    require_between("A band's mean", band.mean, -1e3F, 1e3F);
    require_between("A band's deviation", band.deviation, 1e-6F, 1e3F);
  }
  for (const Component& component : spectrum.components) {
    require_numbers("A component", component.weights, spectrum.bands.size());
    require_between("A component's deviation", component.deviation, 1e-6F, 1e3F);
  }
}

void validate(const Scale& scale, int components) {
  if (scale.level != 0) require_between("A network's level", scale.level, kCellLevel, kMaxLevel);
  require_between("The number of windows", int(scale.radii.size()), 1, scale.level == 0 ? 1 : 8);
  for (const int radius : scale.radii)
    require_between("A window's radius", radius, 0, scale.level == 0 ? 0 : kMaxWindowRadius);
  require_between("A network's blur", scale.blur, 0, scale.level == 0 ? 0 : kMaxWindowRadius);
  if (!std::ranges::is_sorted(scale.radii)) fail("The windows must ascend");
  const std::vector<CellStatistic> known = cell_statistics(components, scale.level);
  require_between("The number of statistics", scale.statistics.size(), size_t{1}, known.size());
  if (scale.level == 0 && scale.statistics != known) fail("The network of pixels must take every component");
  for (const CellStatistic statistic : scale.statistics) {
    if (std::ranges::count(known, statistic) == 0) fail("A network cannot have ", statistic.name());
  }
}

void validate(const Member& member, size_t classes) {
  const size_t features = member.scale.features();
  require_between("A network's weight", member.weight, 0.F, 4.F);
  require_between("The number of coordinates", member.dimensions, 1, lesser(kMaxAxes, int(features)));
  require_between("A limit of novelty", member.familiar.value_or(1), 1e-6F, 1e30F);
  require_numbers("A centre", member.centre, features);
  require_numbers("The axes", member.axes, features * (member.familiar ? features : member.dimensions));
  if (member.classes.size() != classes) fail("A network must have ", classes, " classes");
  for (const Member::Class& each : member.classes) {
    require_between("The number of a class's patterns", int(each.weights.size()), 1, kMaxMemberPatterns);
    require_between("A bandwidth", each.bandwidth, 1e-6F, 2e6F);
    require_between("A decisive lead", each.decisive, 10.F, kNeverDecisive);
    require_numbers("The patterns", each.patterns, each.weights.size() * member.dimensions);
    for (const float weight : each.weights) require_between("A pattern's weight", weight, 1e-9F, 1.F);
  }
}

}  // namespace

std::vector<int> Spectrum::band_numbers() const {
  std::vector<int> numbers;
  for (const BandScaling& each : bands) numbers.push_back(each.band);
  return numbers;
}

std::vector<Scale> scales_of(const std::vector<Member>& members) {
  std::vector<Scale> scales;
  for (const Member& member : members) scales.push_back(member.scale);
  return scales;
}

// A cell's own width, one cell to interpolate towards, the blur, the window, and a neighbour for the
// contrasts, which are made of pairs that reach two pixels further.
int reach_of(const std::vector<Scale>& scales) {
  int reach = 0;
  for (const Scale& scale : scales)
    reach = greater(reach, ((scale.radii.back() + scale.blur + 3) << scale.level) + 2);
  return reach;
}

// Two windows of the filter, and a cell each for a pixel's own, for interpolating fits and for votes.
int Committee::reach() const { return reach_of(scales_of(members)) + (2 * smoothing + 3) * kCellSide; }

int Committee::pattern_count(size_t of_class) const {
  int count = 0;
  for (const Member& member : members) count += int(member.classes[of_class].weights.size());
  return count;
}

int Committee::coordinates() const {
  int count = 0;
  for (const Member& member : members) count += member.dimensions;
  return count;
}

void Committee::validate() const {
  nephos::validate(spectrum);
  require_between("The number of networks", int(members.size()), 1, kMaxMembers);
  for (const Member& member : members) {
    if (member.scale.level == 0 && &member != &members.front()) fail("The network of pixels must come first");
    nephos::validate(member.scale, int(spectrum.components.size()));
    nephos::validate(member, priors.size());
  }
  for (const float prior : priors) require_between("A prior", prior, 1e-9F, 1e9F);
  require_between("The smoothing", smoothing, 0, kMaxSmoothing);
  for (const float power : {sharpness, smoothed_sharpness})
    require_between("The sharpness", power, 0.1F, 20.F);
}

}  // namespace nephos
