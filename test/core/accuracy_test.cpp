#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <map>

#include "core/accuracy/allocation.h"
#include "core/accuracy/estimates.h"
#include "core/accuracy/pixel_draw.h"

namespace nephos {
namespace {

constexpr int kClasses = 4, kTrials = 1000;
using Matrix = std::vector<std::vector<double>>;

// The shares of a whole map, with a row for each mapped class.
const Matrix kTruth{{0.40, 0.06, 0.03, 0.01},
                    {0.05, 0.22, 0.02, 0.01},
                    {0.02, 0.03, 0.10, 0.01},
                    {0.005, 0.005, 0.005, 0.025}};

double sum_of(const std::vector<double>& shares) {
  return std::accumulate(shares.begin(), shares.end(), 0.0);
}

int draw(const std::vector<double>& shares, uint64_t& key) {
  double rest = uniform(key++) * sum_of(shares);
  int index = 0;
  while (index + 1 < int(shares.size()) && (rest -= shares[index]) >= 0) ++index;
  return index;
}

// The share of the trials whose interval held the truth, for each kind of figure.
template <class Sample>
std::map<std::string, double> coverage(const std::vector<double>& areas, Sample sample) {
  const Accuracy truth = estimate_from_census(kTruth);
  std::map<std::string, double> covered;
  const auto holds = [](const Estimate& found, const Estimate& exact) {
    return found.low <= exact.value && exact.value <= found.high;
  };
  for (int trial = 0; trial < kTrials; ++trial) {
    const Accuracy found = estimate_from_sample(kClasses, areas, sample());
    covered["overall"] += holds(found.overall, truth.overall) / double(kTrials);
    for (int c = 0; c < kClasses; ++c) {
      const Accuracy::Class &own = found.classes[c], &exact = truth.classes[c];
      covered["area"] +=
          (std::abs(own.share.value - exact.share.value) <= own.share.margin) / double(kTrials * kClasses);
      covered["user's"] += holds(own.users.value(), exact.users.value()) / double(kTrials * kClasses);
      covered["producer's"] +=
          holds(own.producers.value(), exact.producers.value()) / double(kTrials * kClasses);
    }
  }
  return covered;
}

void expect_95_percent(const std::map<std::string, double>& covered) {
  for (const auto& [figure, share] : covered) {
    testing::Test::RecordProperty(figure, std::to_string(share));
    EXPECT_NEAR(share, 0.95, 0.02) << figure;  // three standard errors of 1,000 trials
  }
}

std::vector<SampleUnit> units_of(const std::map<std::array<int, 3>, int>& counts) {
  std::vector<SampleUnit> units;
  for (const auto& [key, count] : counts) units.push_back({{{key[0], key[1], key[2], 1}}, count});
  return units;
}

TEST(Estimates, IntervalsOfAStratifiedSampleCoverTheTruth) {
  std::vector<double> areas;
  std::vector<SampleStratum> strata;
  for (const auto& row : kTruth)
    areas.push_back(sum_of(row)), strata.push_back({areas.back(), 1'000'000, 0.8});
  const std::vector<int> sizes = allocate(strata, {{}, 0.02, {}});
  uint64_t key = 0;
  expect_95_percent(coverage(areas, [&] {
    std::map<std::array<int, 3>, int> counts;
    for (int h = 0; h < kClasses; ++h) {
      for (int i = 0; i < sizes[h]; ++i) ++counts[{h, h, draw(kTruth[h], key)}];
    }
    return units_of(counts);
  }));
}

TEST(Estimates, SoDoThoseOfStrataThatAreNotTheMapsClasses) {
  // One stratum has most of the rare classes.
  std::array<std::vector<double>, 2> cells;
  for (int cell = 0; cell < kClasses * kClasses; ++cell) {
    const double share = kTruth[cell / kClasses][cell % kClasses], first = cell / kClasses < 2 ? 0.9 : 0.2;
    cells[0].push_back(share * first), cells[1].push_back(share * (1 - first));
  }
  uint64_t key = 0;
  expect_95_percent(coverage({sum_of(cells[0]), sum_of(cells[1])}, [&] {
    std::map<std::array<int, 3>, int> counts;
    for (int i = 0; i < 800; ++i) {
      const int cell = draw(cells[i % 2], key);
      ++counts[{i % 2, cell / kClasses, cell % kClasses}];
    }
    return units_of(counts);
  }));
}

TEST(Estimates, SoDoThoseOfClustersWhosePixelsGoTogether) {
  std::vector<double> areas, cells;
  for (const auto& row : kTruth)
    areas.push_back(sum_of(row)), cells.insert(cells.end(), row.begin(), row.end());
  uint64_t key = 0;
  expect_95_percent(coverage(areas, [&] {
    std::vector<SampleUnit> plots;
    for (int plot = 0; plot < 600; ++plot) {
      const auto [first, second] = std::minmax({draw(cells, key), draw(cells, key)});
      plots.push_back({{{first / kClasses, first / kClasses, first % kClasses, 50},
                        {second / kClasses, second / kClasses, second % kClasses, 50}}});
    }
    return plots;
  }));
}

// Equation 7 of Olofsson and others (2014), for two classes.
TEST(Estimates, TheProducersMarginIsThePapers) {
  const Accuracy found = estimate_from_sample(
      2, {100, 900}, units_of({{{0, 0, 0}, 40}, {{0, 0, 1}, 10}, {{1, 1, 0}, 5}, {{1, 1, 1}, 95}}));
  const double total = 100 * 0.8 + 900 * 0.05, accuracy = 80 / total;
  const double variance =
      (std::pow(100 * (1 - accuracy), 2) * 0.8 * 0.2 / 49 + std::pow(accuracy * 900, 2) * 0.05 * 0.95 / 99) /
      total / total;
  EXPECT_NEAR(found.classes[0].producers.value().margin, 1.96 * std::sqrt(variance), 1e-12);
}

TEST(Estimates, FiftyRightPointsAreNoProofOfPerfection) {
  const Estimate overall = estimate_from_sample(1, {1}, units_of({{{0, 0, 0}, 50}})).overall;
  EXPECT_NEAR(overall.low, 50 / (50 + 1.96 * 1.96), 1e-12);  // Wilson's
}

TEST(Allocation, AClassGetsNoMorePointsThanItHasPixels) {
  EXPECT_EQ(allocate({{3, 3, 0.8}, {1000, 1000, 0.8}}, {200, 0, {}}), (std::vector{3, 197}));
}

TEST(PixelDraw, EveryPixelIsEquallyLikely) {
  std::array<int, 20> hits{};
  for (int seed = 0; seed < 4000; ++seed) {
    PixelDraw draw(5, seed);
    for (const auto run : {nephos::Run{0, 0, 1, 1}, {0, 1, 10, 1}, {1, 0, 10, 1}})
      draw.offer(run, [](const nephos::Run& part) { return double(part.length()); });
    for (const auto& pixel : draw.take()) ++hits.at(10 * pixel.y + pixel.x);
  }
  for (const int count : hits) EXPECT_NEAR(count, 1000, 110);  // four standard deviations
}

}  // namespace
}  // namespace nephos
