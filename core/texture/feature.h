// Features, and their syntax: family.statistic[:bN][:rN | :rNxM][:dx,dy | :dN], or pixel[:bN].
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/geometry.h"
#include "core/texture/statistics.h"

namespace nephos {

constexpr int kMaxFeatures = 1024;

struct Offset {
  int dx = 0, dy = 0;
  bool operator==(const Offset&) const = default;
};

// One offset, or the four directions at distance `offset.dx`.
struct Directions {
  Offset offset;
  bool all_four = false;

  std::vector<Offset> offsets() const;
  bool operator==(const Directions&) const = default;
};

struct Feature {
  static Feature pixel(int band) { return {&kPixelValue, band, {}, {}}; }

  const Statistic* statistic = &kPixelValue;
  int band = 1;
  Radius radius;
  Directions directions;

  Basis basis() const { return statistic->basis(); }
  // With nothing left to defaults, such as glcm.entropy:b1:r10:d1.
  std::string name() const;  // a zone's has no radius, and so none in its name
  bool operator==(const Feature&) const = default;
};

// What a feature's text leaves out.
struct FeatureDefaults {
  std::vector<int> bands{1};
  std::vector<Radius> radii{{10, 10}};
  std::vector<Directions> directions{{{1, 0}, true}};
};

int parse_band(std::string_view word);
Radius parse_radius(std::string_view word);
Directions parse_directions(std::string_view word);

// In the order asked for; within a word by statistic, then band, radius and offset.
std::vector<Feature> parse_features(const std::vector<std::string>& words,
                                    const FeatureDefaults& defaults = {});

std::vector<std::string> default_feature_names();

}  // namespace nephos
