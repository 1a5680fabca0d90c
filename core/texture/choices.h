#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/texture/level_choice.h"

namespace nephos {

// The texture options as given. An empty list was not given.
struct TextureChoices {
  std::vector<std::string> features;
  std::vector<int> bands;
  std::vector<Radius> radii;
  std::vector<Directions> directions;
  std::optional<int> levels;
  LevelChoice range;

  // With the defaults for all that was not given, and no ranges yet. Unless bands were given, `pixel` stands
  // for those of `spectrum`.
  Recipe recipe(const std::vector<int>& spectrum = {1}) const;
};

}  // namespace nephos
