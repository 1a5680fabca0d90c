#include "core/training/candidates.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <numeric>

namespace nephos {
namespace {

// Statistics in squared or higher units are left out: their long tails suit no single bandwidth, and their
// roots or entropies are here.
const std::vector<std::string> kFirstOrder{"stats.mean", "stats.stddev", "stats.skewness", "stats.entropy"};
const std::vector<std::string> kSecondOrder{"glcm.correlation", "glcm.homogeneity", "glcm.entropy",
                                            "glcm.imc1",        "gldv.mean",        "gldv.stddev",
                                            "gldv.entropy",     "sadh.entropy"};
const std::vector<std::string> kOneWay{"glcm.correlation", "gldv.mean"};

double distance_to_other_class(const Sample& from, const std::vector<Sample>& samples) {
  double nearest = INFINITY;
  for (const Sample& to : samples) {
    if (to.image == from.image && to.code != from.code)
      nearest = lesser<double>(nearest, greater(std::abs(to.x - from.x), std::abs(to.y - from.y)));
  }
  return nearest;
}

double median(std::vector<double> values) {
  std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
  return values[values.size() / 2];
}

double correlation(const Dataset& data, int a, int b) {
  double sum_a = 0, sum_b = 0, products = 0;
  for (int i = 0; i < data.size(); ++i) {
    const double x = data.column(a)[i] - data.column(a)[0], y = data.column(b)[i] - data.column(b)[0];
    sum_a += x, sum_b += y, products += x * y;
  }
  return (products - sum_a * sum_b / data.size()) / data.size() / data.deviations[a] / data.deviations[b];
}

}  // namespace

int supported_radius(const std::vector<Sample>& samples) {
  constexpr double kAroundAPoint = 64;  // at most: nothing says how far its class extends
  constexpr double kWindowsPerClass = 15;
  std::vector<double> widths;
  for (const int i : thinned(first_numbers(samples.size()), 500)) {
    const Sample& sample = samples[i];
    widths.push_back(sample.width > 0 ? sample.width
                                      : lesser(distance_to_other_class(sample, samples), kAroundAPoint));
  }
  std::map<int, std::map<int, double>> areas;  // by class and group
  for (const Sample& sample : samples)
    areas[sample.code][sample.place] = sample.area > 0 ? sample.area : kAroundAPoint * kAroundAPoint;
  std::vector<double> class_areas;
  for (const auto& [code, groups] : areas) {
    class_areas.push_back(std::accumulate(groups.begin(), groups.end(), 0.0,
                                          [](double sum, auto group) { return sum + group.second; }));
  }
  const double side = lesser(median(widths), std::sqrt(median(class_areas) / kWindowsPerClass));
  return std::clamp(int((side - 1) / 2), 1, kMaxRadius);
}

std::vector<int> distinct_bands(const Dataset& pixels) {
  std::vector<int> chosen, bands;
  while (chosen.size() < 3) {
    // A constant band has no correlation even with itself.
    const auto likeness = [&](int f) {
      double most = correlation(pixels, f, f) > 0 ? 0 : 1;
      for (const int other : chosen) most = greater(most, std::abs(correlation(pixels, f, other)));
      return most;
    };
    const int next = std::ranges::min(first_numbers(pixels.features.size()), {}, likeness);
    if (!chosen.empty() && likeness(next) > 0.95) break;
    chosen.push_back(next);
    bands.push_back(pixels.features[next].band);
  }
  return bands;
}

std::vector<Feature> candidate_features(const SearchBounds& bounds, const std::vector<int>& bands,
                                        const std::vector<int>& texture_bands, int largest_radius) {
  std::vector<Radius> radii = bounds.radii;
  for (const int radius : {1, 2, 5, 10, 20, 40, 80, 160}) {
    if (bounds.radii.empty() && radius <= largest_radius) radii.push_back({radius, radius});
  }
  if (bounds.radii.empty() && 4 * largest_radius > 5 * radii.back().x)
    radii.push_back({largest_radius, largest_radius});
  std::vector<Feature> all;
  const auto add = [&](const std::vector<std::string>& names, int band, Radius radius,
                       Directions directions) {
    const auto [dx, dy] = directions.offset;
    const bool fits = directions.all_four ? dx <= 2 * greater(radius.x, radius.y)
                                          : std::abs(dx) <= 2 * radius.x && std::abs(dy) <= 2 * radius.y;
    if (!fits) return;
    for (const Feature& feature : parse_features(names, {{band}, {radius}, {directions}}))
      all.push_back(feature);
  };
  for (const int band : bands) {
    add({"pixel"}, band, {}, {});
    const bool textured = std::ranges::find(texture_bands, band) != texture_bands.end();
    for (const Radius radius : radii) {
      // Of a hyperspectral image, the pixels are enough.
      if (textured || bands.size() <= 16)
        add(textured ? kFirstOrder : std::vector<std::string>{"stats.mean"}, band, radius, {});
      if (!textured) continue;
      for (const Directions directions : bounds.directions) add(kSecondOrder, band, radius, directions);
      if (!bounds.directions.empty()) continue;
      for (int d = 1; d <= lesser(lesser(radius.x, radius.y), 64); d *= 2)
        add(kSecondOrder, band, radius, {{d, 0}, true});
      if (band != texture_bands.front() || radius.x < 2 || radius.x > 40) continue;
      for (const Offset offset : Directions{{1, 0}, true}.offsets())
        add(kOneWay, band, radius, {offset, false});
    }
  }
  return all;
}

}  // namespace nephos
