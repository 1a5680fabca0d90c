#include "core/training/palette.h"

#include <algorithm>
#include <cmath>

#include "core/portable.h"
#include "core/text.h"

namespace nephos {
namespace {

// The first row that has a word of the name counts, so "cloud shadow" is a shadow and "sea ice" is ice.
constexpr std::pair<std::string_view, std::string_view> kUsual[] = {
    {"shadow shade", "#3c3c50"},
    {"snow ice glacier", "#b4f0fa"},
    {"cloud cloudy", "#ebebeb"},
    {"burn burnt burned fire", "#6e2814"},
    {"wetland marsh swamp bog mangrove", "#3c9c96"},
    {"water sea ocean lake river pond reservoir", "#2864c8"},
    {"road street highway railway asphalt", "#787878"},
    {"urban built building developed settlement city town residential industrial impervious roof", "#d23c32"},
    {"forest tree wood woodland conifer coniferous deciduous broadleaf evergreen", "#1e6e32"},
    {"shrub shrubland scrub heath bush", "#96963c"},
    {"grass grassland meadow pasture herbaceous", "#a0d264"},
    {"crop cropland agriculture agricultural arable farmland", "#f0c846"},
    {"vegetation vegetated", "#46aa46"},
    {"sand beach dune desert sediment", "#ebd7a0"},
    {"bare barren soil rock land ground", "#be9b6e"}};

// Roughly as the eye weighs the primaries.
double difference(Colour a, Colour b) {
  return std::hypot(1.6 * (a[0] - b[0]), 2.0 * (a[1] - b[1]), 1.2 * (a[2] - b[2]));
}

double to_nearest(Colour colour, const std::vector<Colour>& others) {
  double nearest = INFINITY;
  for (const Colour other : others) nearest = lesser(nearest, difference(colour, other));
  return nearest;
}

// Ten steps of each primary, short of the harshest, give as many colours as a model can have classes.
std::vector<Colour> choices() {
  std::vector<Colour> all;
  for (int i = 0; i < 1000; ++i)
    all.push_back({uint8_t(35 + i / 100 * 22), uint8_t(35 + i / 10 % 10 * 22), uint8_t(35 + i % 10 * 22)});
  return all;
}

}  // namespace

std::optional<Colour> usual_colour(std::string_view name) {
  std::string letters = lower_case(name);
  std::ranges::replace_if(
      letters, [](char letter) { return letter < 'a' || letter > 'z'; }, ' ');
  const std::vector<std::string_view> words = split(letters, ' ');
  // "No cloud" and "non-forest" name what they are not.
  for (const std::string_view negation : {"no", "non", "not", "free"}) {
    if (std::ranges::count(words, negation) > 0) return std::nullopt;
  }
  for (const auto& [known, colour] : kUsual) {
    for (const std::string_view word : split(known, ' ')) {
      if (std::ranges::count(words, word) + std::ranges::count(words, text(word, "s")) > 0)
        return parse_colour(std::string(colour));
    }
  }
  return std::nullopt;
}

Colour least_like(const std::vector<Colour>& taken) {
  const std::vector<Colour> backgrounds{{0, 0, 0}, {255, 255, 255}};
  return std::ranges::max(choices(), {}, [&](Colour colour) {
    return lesser(to_nearest(colour, backgrounds), to_nearest(colour, taken));
  });
}

Colour distinct_near(Colour wanted, const std::vector<Colour>& taken) {
  constexpr double kDistinct = 110;
  std::vector<Colour> distinct = choices();
  distinct.push_back(wanted);
  // Black is the unknown class.
  std::erase_if(distinct, [&](Colour colour) {
    return lesser(to_nearest(colour, taken), difference(colour, {})) < kDistinct;
  });
  return distinct.empty()
             ? least_like(taken)
             : std::ranges::min(distinct, {}, [=](Colour colour) { return difference(colour, wanted); });
}

}  // namespace nephos
