#include "core/training/committee/design.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/training/committee/spectrum.h"

namespace nephos {
namespace {

using enum CellStatistic::Kind;

struct Plan {
  int level, radius;
  float weight;
  bool measures_novelty = false;  // a wider window would spread it far around what is novel
};

constexpr Plan kNarrow[] = {{0, 0, 0.8F, true}, {2, 0, 0.6F, true}, {3, 2, 0.5F}, {4, 2, 0.4F}};
constexpr int kWidestRadius = 7;  // in cells: 480 pixels across

// The most that a window of a level's cells can have within a radius in pixels; negative if no cell fits.
int cells_within(int radius, int level) { return (((2 * radius + 1) >> level) - 1) >> 1; }

template <class Wanted>
Member member_of(const Plan& plan, std::vector<int> radii, int components, Wanted is_wanted) {
  Member member;
  member.scale = {plan.level, std::move(radii), {}};
  for (const CellStatistic statistic : cell_statistics(components, plan.level)) {
    if (is_wanted(statistic.kind)) member.scale.statistics.push_back(statistic);
  }
  member.weight = plan.weight;
  if (plan.measures_novelty) member.familiar = 1;  // which leaves the distances as they are, until it is set
  return member;
}

// It sees its own cell beside the window, which tells it on which side of a border it lies. One cell has too
// few pairs to tell directions apart.
Member narrow_member(const Plan& plan, int components) {
  const CellStatistic::Kind left_out = plan.level == kCellLevel ? kDifference : kRoughness;
  return member_of(plan, plan.radius > 0 ? std::vector{0, plan.radius} : std::vector{0}, components,
                   [=](CellStatistic::Kind kind) { return kind != left_out && kind != kContrast; });
}

// Few wide windows are independent. So it has few features, and none that mostly tell one scene from another,
// as directions and faint tints do.
Member wide_member(int radius, float weight, const Spectrum& spectrum) {
  return member_of({kMaxLevel, radius, weight, true}, {radius}, major_components(spectrum),
                   [](CellStatistic::Kind kind) { return kind != kDifference && kind != kAnisotropy; });
}

double median(std::vector<double> values) {
  std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
  return values[values.size() / 2];
}

}  // namespace

std::vector<Member> Design::all() const {
  std::vector<Member> members = narrow;
  members.insert(members.end(), wide.begin(), wide.end());
  return members;
}

Design design_committee(const Spectrum& spectrum, const std::vector<Sample>& samples,
                        std::optional<int> largest_radius) {
  Design design;
  for (Plan plan : kNarrow) {
    if (largest_radius) plan.radius = lesser(plan.radius, cells_within(*largest_radius, plan.level));
    if (plan.radius >= 0) design.narrow.push_back(narrow_member(plan, int(spectrum.components.size())));
  }
  const int radius = lesser(
      kWidestRadius, cells_within(largest_radius ? *largest_radius : supported_radius(samples), kMaxLevel));
  if (radius < 2) return design;
  // The first has little say, but finds novel ground that the wider windows would dilute.
  if (radius / 2 > 1) design.wide.push_back(wide_member(1, 0.05F, spectrum));
  design.wide.push_back(wide_member(radius / 2, 0.25F, spectrum));
  design.wide.push_back(wide_member(radius, 1, spectrum));
  design.wide.back().scale.blur = radius / 2;
  return design;
}

int supported_radius(const std::vector<Sample>& samples) {
  constexpr double kWindowsPerClass = 15;
  std::vector<double> widths, class_areas;
  std::map<int, std::map<int, double>> areas;  // by class and place
  for (const Sample& sample : samples) {
    widths.push_back(sample.width);
    areas[sample.code][sample.place] = sample.area;
  }
  for (const auto& [code, places] : areas) {
    double& total = class_areas.emplace_back();
    for (const auto& [place, area] : places) total += area;
  }
  return int(lesser(median(widths), std::sqrt(median(class_areas) / kWindowsPerClass)) / 2);
}

double share_of_wide(double narrow_skill, double wide_skill) {
  constexpr double kLeastSkill = 0.3;
  if (wide_skill < kLeastSkill) return 0;
  // None while the narrow ones reach 85% of their skill, and all from 70% down.
  return std::clamp((0.85 - narrow_skill / wide_skill) / 0.15, 0.0, 1.0);
}

}  // namespace nephos
