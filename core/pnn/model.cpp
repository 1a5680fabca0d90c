#include "core/pnn/model.h"

#include <algorithm>
#include <cmath>

#include "core/text.h"

namespace nephos {

int Model::pattern_count() const {
  int count = 0;
  for (const PatternClass& each : classes) count += pattern_count(each);
  return count;
}

int Model::nodata_code() const {
  if (classes.front().code != 0) return 0;
  return classes.back().code < UINT8_MAX ? UINT8_MAX : UINT16_MAX;
}

void Model::standardise() {
  centre.clear();
  scale.clear();
  std::vector<float> all;
  for (const PatternClass& each : classes)
    std::ranges::copy(projection.apply(each.patterns, dimensions()), std::back_inserter(all));
  for (int d = 0; d < coordinates(); ++d) {
    std::vector<double> values;
    for (size_t at = d; at < all.size(); at += coordinates()) values.push_back(all[at]);
    double sum = 0, squares = 0;
    for (const double value : values) sum += value;
    const double mean = sum / double(values.size());
    for (const double value : values) squares += (value - mean) * (value - mean);
    const auto [low, high] = std::ranges::minmax(values);
    centre.push_back(mean);
    scale.push_back(high > low ? std::sqrt(squares / double(values.size())) : 1);
  }
}

void Model::validate() const {
  const auto finite = [](double value) { return std::isfinite(value); };
  recipe.validate();
  require_between("The number of features in a model", dimensions(), 1, kMaxModelFeatures);
  require_between("The number of classes", int(classes.size()), 1, kMaxClasses);
  require_between("The number of patterns", pattern_count(), 1, kMaxPatterns);
  require_between("Sigma", sigma, kMinSigma, kMaxSigma);
  require_between("A feature's band", recipe.bands().back(), 1, input.bands);
  for (const auto& [band, scale] : input.band_scales) require_between("A scale's band", band, 1, input.bands);
  for (const size_t count : {input.band_names.size(), input.band_units.size()}) {
    if (count != 0 && count != size_t(input.bands)) fail("Each band needs one name and one unit");
  }
  if (!input.typical.values.empty() && input.typical.spreads.size() != recipe.bands().size())
    fail("Each band that is read needs one spread");
  for (const double spread : input.typical.spreads) require_between("A spread", spread, 1e-60, 1e60);
  require_between("The number of coordinates", coordinates(), 1, dimensions());
  if (int(centre.size()) != coordinates() || int(scale.size()) != coordinates())
    fail("Each coordinate needs one centre and one scale");
  for (const double weight : projection.axes) require_between("A projection's weight", weight, -1e100, 1e100);
  for (int d = 0; d < coordinates(); ++d) {
    require_between("A centre", centre[d], -1e39, 1e39);
    require_between("A scale", scale[d], 1e-60, 1e60);
  }
  int previous = -1;
  for (const PatternClass& each : classes) {
    require_between("A class code", each.code, 0, kMaxClassCode);
    require_between("A prior", each.prior, 1e-9, 1e9);
    if (each.code <= previous) fail("Class codes must ascend, but ", each.code, " follows ", previous);
    if (each.patterns.empty()) fail("Class ", each.code, " has no pattern");
    if (!std::ranges::all_of(each.patterns, finite))
      fail("Class ", each.code, " has a pattern that is not finite");
    previous = each.code;
  }
}

}  // namespace nephos
