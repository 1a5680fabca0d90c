#include "pipeline/texture_choices.h"

namespace nephos {

Recipe TextureChoices::recipe() const {
  FeatureDefaults defaults;
  if (!bands.empty()) defaults.bands = bands;
  if (!radii.empty()) defaults.radii = radii;
  if (!directions.empty()) defaults.directions = directions;
  Recipe made;
  made.features = parse_features(features.empty() ? default_feature_names() : features, defaults);
  made.levels = levels.value_or(made.levels);
  return made;
}

}  // namespace nephos
