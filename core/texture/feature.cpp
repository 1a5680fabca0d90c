#include "core/texture/feature.h"

#include <algorithm>

#include "core/text.h"

namespace nephos {
namespace {

constexpr int kMaxOffset = 2 * kMaxRadius;

std::vector<const Statistic*> statistics_named(std::string_view name) {
  if (name == "pixel") return {&kPixelValue};
  if (name == kMaximalCorrelation.name) return {&kMaximalCorrelation};
  std::vector<const Statistic*> named;
  std::string siblings;
  for (const Statistic& statistic : statistics()) {
    if ((name == "all" && statistic.basis() != Basis::kWindowRuns) || name == statistic.family() ||
        name == statistic.name)
      named.push_back(&statistic);
    if (name.starts_with(statistic.family())) siblings += text(siblings.empty() ? "" : ", ", statistic.name);
  }
  if (!named.empty()) return named;
  if (name.find(',') != std::string_view::npos)
    fail("Separate features with spaces, not commas: '", name, "'");
  fail("Unknown feature '", name, "': use ",
       siblings.empty() ? "stats, glcm, gldv, sadh, glrl, family.statistic, all or pixel" : siblings);
}

// The defaults, with each of a word's qualifiers in place of the list that it stands for.
FeatureDefaults qualified(FeatureDefaults choices, std::string_view word) {
  const auto parts = split(word, ':');
  std::string seen;
  for (const std::string_view part : std::span(parts).subspan(1)) {
    const char kind = part.starts_with('b') || part.starts_with('r') ? part.front() : 'd';
    if (seen.find(kind) != std::string::npos) fail("Feature '", word, "' repeats a band, radius or offset");
    seen += kind;
    if (kind == 'b') choices.bands = {parse_band(part.substr(1))};
    if (kind == 'r') choices.radii = {parse_radius(part.substr(1))};
    if (kind == 'd') choices.directions = {parse_directions(part)};
  }
  return choices;
}

void append(const Statistic* statistic, FeatureDefaults choices, std::vector<Feature>& features) {
  if (statistic->basis() == Basis::kPixel) choices.radii = {Radius{}};
  if (statistic->basis() == Basis::kPixel || statistic->basis() == Basis::kWindowValues)
    choices.directions = {Directions{}};
  if (statistic->basis() == Basis::kWindowRuns && std::ranges::count(choices.directions, Directions{}) > 0)
    fail("A run needs a direction, so ", statistic->name, " cannot have the offset 0,0");
  for (const int band : choices.bands) {
    for (const Radius radius : choices.radii) {
      for (const Directions directions : choices.directions) {
        if (features.size() == kMaxFeatures) fail("More than ", kMaxFeatures, " features are asked for");
        features.push_back({statistic, band, radius, directions});
      }
    }
  }
}

}  // namespace

std::vector<Offset> Directions::offsets() const {
  if (!all_four) return {offset};
  const int d = offset.dx;
  return {{d, 0}, {d, d}, {0, d}, {d, -d}};
}

std::string Feature::name() const {
  if (basis() == Basis::kPixel) return text("pixel:b", band);
  std::string full = text(statistic->name, ":b", band);
  if (radius.x > 0) full += text(":r", radius.x);
  if (radius.y != radius.x) full += text("x", radius.y);
  if (basis() == Basis::kWindowValues) return full;
  const auto [dx, dy] = directions.offset;
  return full + (directions.all_four ? text(":d", dx) : text(":", dx, ",", dy));
}

int parse_band(std::string_view word) {
  const auto band = parse_number<int>(word);
  if (!band || *band < 1) fail("A band is a whole number from 1, not '", word, "'");
  return *band;
}

Radius parse_radius(std::string_view word) {
  const std::string lower = lower_case(word);
  const auto sides = split(lower, 'x');
  const auto x = parse_number<int>(sides.front()), y = parse_number<int>(sides.back());
  if (sides.size() > 2 || !x || !y) fail("A radius is written like 10 or 10x5, not '", word, "'");
  for (const int side : {*x, *y}) require_between("A radius", side, 1, kMaxRadius);
  return {*x, *y};
}

Directions parse_directions(std::string_view word) {
  if (word.starts_with('d') || word.starts_with('D')) {
    if (const auto distance = parse_number<int>(word.substr(1))) {
      require_between("An offset's distance", *distance, 1, kMaxOffset);
      return {{*distance, 0}, true};
    }
  }
  const auto parts = split(word, ',');
  const auto dx = parse_number<int>(parts.front()), dy = parse_number<int>(parts.back());
  if (parts.size() != 2 || !dx || !dy) fail("An offset is written like 1,0 or d1, not '", word, "'");
  for (const int part : {*dx, *dy}) require_between("An offset", part, -kMaxOffset, kMaxOffset);
  return {{*dx, *dy}, false};
}

std::vector<Feature> parse_features(const std::vector<std::string>& words, const FeatureDefaults& defaults) {
  std::vector<Feature> features;
  for (const std::string& typed : words) {
    const std::string word = lower_case(typed);
    const auto named = statistics_named(split(word, ':').front());
    const FeatureDefaults choices = qualified(defaults, word);
    for (const Statistic* statistic : named) append(statistic, choices, features);
  }
  if (features.empty()) fail("No feature is asked for");
  return features;
}

std::vector<std::string> default_feature_names() {
  return {"glcm.energy",   "glcm.entropy", "glcm.correlation", "glcm.homogeneity",
          "glcm.contrast", "glcm.shade",   "glcm.prominence",  "glcm.variance"};
}

}  // namespace nephos
