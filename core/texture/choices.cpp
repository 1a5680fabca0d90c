#include "core/texture/choices.h"

#include "core/text.h"

namespace nephos {

Recipe TextureChoices::recipe(const std::vector<int>& spectrum) const {
  FeatureDefaults defaults;
  if (!bands.empty()) defaults.bands = bands;
  if (!radii.empty()) defaults.radii = radii;
  if (!directions.empty()) defaults.directions = directions;
  std::vector<std::string> words;
  for (const std::string& word : features.empty() ? default_feature_names() : features) {
    const bool whole = bands.empty() && lower_case(word) == "pixel";
    if (!whole) words.push_back(word);
    for (const int band : whole ? spectrum : std::vector<int>()) words.push_back(text("pixel:b", band));
  }
  Recipe made;
  made.features = parse_features(words, defaults);
  made.levels = levels.value_or(made.levels);
  require_between("The number of levels", made.levels, 2, kMaxLevels);
  return made;
}

}  // namespace nephos
