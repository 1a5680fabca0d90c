#include "core/model/model_input.h"

#include <algorithm>
#include <cmath>

namespace nephos {
namespace {

double distance_between(const float* a, const float* b, const std::vector<double>& spreads) {
  double sum = 0;
  for (size_t band = 0; band < spreads.size(); ++band) {
    const double gap = (double(a[band]) - b[band]) / spreads[band];
    sum += gap * gap;
  }
  return std::sqrt(sum / double(spreads.size()));
}

}  // namespace

// Each is the pixel farthest from those before it (Gonzalez, 1985), so rare cover is kept too.
TypicalPixels TypicalPixels::of(std::span<const float> pixels, size_t bands) {
  constexpr size_t kKept = 64;
  // Another day's haze or sun moves pixels by less; another offset or unit, by more.
  constexpr double kLeastLimit = 0.75;
  const size_t count = pixels.size() / bands;
  TypicalPixels found;
  if (count < kKept) return found;
  for (size_t band = 0; band < bands; ++band) {
    double sum = 0, squares = 0, size = 0;
    for (size_t at = band; at < pixels.size(); at += bands) {
      const double shifted = double(pixels[at]) - pixels[band];
      sum += shifted, squares += shifted * shifted, size += std::abs(pixels[at]) / double(count);
    }
    // A nearly constant band still varies a little from scene to scene.
    const double spread =
        greater(std::sqrt(greater(squares - sum * sum / double(count), 0.0) / double(count)), size / 20);
    found.spreads.push_back(spread > 0 ? spread : 1);
  }
  std::vector<double> nearest(count, INFINITY);
  for (size_t next = 0; found.values.size() < kKept * bands && nearest[next] > 0;) {
    const float* kept = &pixels[next * bands];
    found.values.insert(found.values.end(), kept, kept + bands);
    for (size_t i = 0; i < count; ++i)
      nearest[i] = lesser(nearest[i], distance_between(kept, &pixels[i * bands], found.spreads));
    next = std::ranges::max_element(nearest) - nearest.begin();
  }
  found.limit = greater(kLeastLimit, std::ranges::max(nearest));
  return found;
}

double TypicalPixels::distance(std::span<const float> pixel) const {
  double least = INFINITY;
  for (size_t row = 0; row < values.size(); row += spreads.size())
    least = lesser(least, distance_between(&values[row], pixel.data(), spreads));
  return least;
}

}  // namespace nephos
