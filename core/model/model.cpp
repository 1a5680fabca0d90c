#include "core/model/model.h"

#include "core/text.h"

namespace nephos {

int Model::nodata_code() const {
  if (classes.front().code != 0) return 0;
  return classes.back().code < UINT8_MAX ? UINT8_MAX : UINT16_MAX;
}

void Model::validate() const {
  recipe.validate();
  require_between("The number of features in a model", dimensions(), 1, kMaxModelFeatures);
  require_between("The number of classes", int(classes.size()), 1, kMaxClasses);
  require_between("A feature's band", recipe.bands().back(), 1, input.bands);
  for (const auto& [band, scale] : input.band_scales) require_between("A scale's band", band, 1, input.bands);
  for (const size_t count : {input.band_names.size(), input.band_units.size()}) {
    if (count != 0 && count != size_t(input.bands)) fail("Each band needs one name and one unit");
  }
  if (!input.typical.values.empty() && input.typical.spreads.size() != recipe.bands().size())
    fail("Each band that is read needs one spread");
  for (const double spread : input.typical.spreads) require_between("A spread", spread, 1e-60, 1e60);
  int previous = -1;
  for (const MapClass& each : classes) {
    require_between("A class code", each.code, 0, kMaxClassCode);
    if (each.code <= previous) fail("Class codes must ascend, but ", each.code, " follows ", previous);
    previous = each.code;
  }
  std::visit([](const auto& each) { each.validate(); }, predictor);
}

}  // namespace nephos
