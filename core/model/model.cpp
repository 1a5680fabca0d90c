#include "core/model/model.h"

#include <algorithm>

#include "core/text.h"

namespace nephos {

std::vector<int> Model::bands() const {
  return committee() ? committee()->spectrum.band_numbers() : recipe.bands();
}

Radius Model::reach() const {
  return committee() ? Radius{committee()->reach(), committee()->reach()} : recipe.reach();
}

bool Model::has_texture() const {
  return committee() ? committee()->members.back().scale.level > 0 : !recipe.textured_bands().empty();
}

std::vector<std::string> Model::feature_names() const {
  std::vector<std::string> names;
  for (const Feature& feature : recipe.features) names.push_back(feature.name());
  for (size_t m = 0; committee() && m < committee()->members.size(); ++m) {
    for (int d = 1; d <= committee()->members[m].dimensions; ++d)
      names.push_back(text("network", m + 1, ".axis", d));
  }
  return names;
}

int Model::pattern_count(size_t of_class) const {
  return std::visit([=](const auto& each) { return each.pattern_count(of_class); }, predictor);
}

std::optional<int> Model::index_of(int code) const {
  const auto found = std::ranges::find(classes, code, &MapClass::code);
  return found == classes.end() ? std::nullopt : std::optional(int(found - classes.begin()));
}

int Model::nodata_code() const {
  if (classes.front().code != 0) return 0;
  return classes.back().code < UINT8_MAX ? UINT8_MAX : UINT16_MAX;
}

void Model::validate() const {
  recipe.validate();
  if (!committee()) require_between("The number of features in a model", dimensions(), 1, kMaxModelFeatures);
  std::visit([](const auto& each) { each.validate(); }, predictor);
  require_between("The number of classes", int(classes.size()), 1, kMaxClasses);
  require_between("A feature's band", bands().back(), 1, input.bands);
  for (const auto& [band, scale] : input.band_scales) require_between("A scale's band", band, 1, input.bands);
  for (const size_t count : {input.band_names.size(), input.band_units.size()}) {
    if (count != 0 && count != size_t(input.bands)) fail("Each band needs one name and one unit");
  }
  if (!input.typical.values.empty() && input.typical.spreads.size() != bands().size())
    fail("Each band that is read needs one spread");
  for (const double spread : input.typical.spreads) require_between("A spread", spread, 1e-60, 1e60);
  int previous = -1;
  for (const MapClass& each : classes) {
    require_between("A class code", each.code, 0, kMaxClassCode);
    if (each.code <= previous) fail("Class codes must ascend, but ", each.code, " follows ", previous);
    previous = each.code;
  }
}

}  // namespace nephos
