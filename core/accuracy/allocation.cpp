#include "core/accuracy/allocation.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>

#include "core/portable.h"
#include "core/text.h"

namespace nephos {
namespace {

// What each stratum adds to the variance if it has one point.
std::vector<double> unit_variances(const std::vector<SampleStratum>& strata) {
  double total = 0;
  for (const SampleStratum& stratum : strata) total += stratum.area;
  std::vector<double> variances;
  for (const auto& [area, pixels, accuracy] : strata)
    variances.push_back(std::pow(area / total, 2) * accuracy * (1 - accuracy));
  return variances;
}

}  // namespace

double expected_standard_error(const std::vector<SampleStratum>& strata, const std::vector<int>& sizes) {
  const std::vector<double> variances = unit_variances(strata);
  return std::sqrt(std::inner_product(variances.begin(), variances.end(), sizes.begin(), 0.0, std::plus(),
                                      std::divides()));
}

std::vector<int> allocate(const std::vector<SampleStratum>& strata, const SampleDesign& design) {
  constexpr int kUsualLeast = 50;
  const int classes = int(strata.size());
  const int least = design.least.value_or(
      design.size ? std::clamp(*design.size * 3 / 4 / classes, 2, kUsualLeast) : kUsualLeast);
  std::vector<int> sizes;
  for (const SampleStratum& stratum : strata) sizes.push_back(int(lesser<int64_t>(least, stratum.pixels)));
  int64_t total = std::accumulate(sizes.begin(), sizes.end(), int64_t{0});
  if (design.size && total > *design.size)
    fail("-size ", *design.size, " is too small: ", least, " points in each of ", classes, " classes need ",
         total);

  const std::vector<double> variances = unit_variances(strata);
  std::priority_queue<std::pair<double, int>> gains;
  const auto offer = [&](int h) {
    if (sizes[h] < strata[h].pixels) gains.emplace(variances[h] / sizes[h] / (sizes[h] + 1), h);
  };
  for (int h = 0; h < classes; ++h) offer(h);
  double excess = std::pow(expected_standard_error(strata, sizes), 2) - std::pow(design.standard_error, 2);
  for (; !gains.empty() && total <= kMaxSampleSize && (design.size ? total < *design.size : excess > 0);
       ++total) {
    const auto [gain, h] = gains.top();
    gains.pop();
    excess -= gain, ++sizes[h];
    offer(h);
  }
  if (total > kMaxSampleSize)
    fail("That would take more than ", kMaxSampleSize, " points, which is the limit");
  return sizes;
}

}  // namespace nephos
