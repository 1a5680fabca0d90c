#include "core/pnn/pnn.h"

#include <algorithm>
#include <cmath>

#include "core/text.h"

namespace nephos {

int Pnn::pattern_count() const {
  int count = 0;
  for (size_t c = 0; c < classes.size(); ++c) count += pattern_count(c);
  return count;
}

void Pnn::standardise() {
  centre.clear();
  scale.clear();
  std::vector<float> all;
  for (const Class& each : classes)
    std::ranges::copy(projection.apply(each.patterns, features), std::back_inserter(all));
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

void Pnn::validate() const {
  require_between("The number of patterns", pattern_count(), 1, kMaxPatterns);
  require_between("Sigma", sigma, kMinSigma, kMaxSigma);
  require_between("The number of coordinates", coordinates(), 1, features);
  if (int(centre.size()) != coordinates() || int(scale.size()) != coordinates())
    fail("Each coordinate needs one centre and one scale");
  for (const double weight : projection.axes) require_between("A projection's weight", weight, -1e100, 1e100);
  for (int d = 0; d < coordinates(); ++d) {
    require_between("A centre", centre[d], -1e39, 1e39);
    require_between("A scale", scale[d], 1e-60, 1e60);
  }
  for (const Class& each : classes) {
    require_between("A prior", each.prior, 1e-9, 1e9);
    if (each.patterns.empty()) fail("A class has no pattern");
    if (!std::ranges::all_of(each.patterns, [](float value) { return std::isfinite(value); }))
      fail("A class has a pattern that is not finite");
  }
}

}  // namespace nephos
