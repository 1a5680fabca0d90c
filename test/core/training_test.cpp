#include <set>

#include "core/random.h"
#include "core/training/discriminants.h"
#include "core/training/legend.h"
#include "core/training/trainer.h"
#include "test/support/cases.h"

namespace nephos::test {
namespace {

using testing::ElementsAre;

std::vector<Run> box(int x, int y, int cols, int rows, int code) {
  std::vector<Run> runs(rows);
  for (int row = 0; row < rows; ++row) runs[row] = {y + row, x, x + cols, code};
  return runs;
}

// Two classes in `groups` far-apart groups each. value(class, group, feature) gives a sample's features.
template <class Value>
Dataset made_up(int groups, int features, Value value) {
  std::vector<Sample> samples;
  std::vector<float> table;
  for (int group = 0; group < 2 * groups; ++group) {
    for (int i = 0; i < 30; ++i) {
      samples.push_back({0, 1000 * group + i, 0, group / groups, group, group, 30, 900});
      for (int f = 0; f < features; ++f) table.push_back(float(value(group / groups, group, f)));
    }
  }
  return {samples, std::vector<Feature>(features), table};
}

TEST(Regions, JoinRunsOfOneClassThatTouchAtLeastAtACorner) {
  const std::vector<nephos::Run> runs{{0, 0, 1, 1}, {0, 2, 3, 1}, {0, 3, 5, 2},
                                      {1, 1, 2, 1}, {1, 4, 5, 1}, {3, 1, 2, 1}};
  EXPECT_THAT(connect(runs).of_run, ElementsAre(0, 0, 1, 0, 2, 3));
  EXPECT_THAT(connect(box(0, 0, 6, 6, 1)).chord, ElementsAre(6));
}

TEST(Samples, AreBalancedDistinctAndSharedByTheRootOfTheArea) {
  const std::vector<LabelledPixels> images{
      {box(0, 0, 90, 90, 1), {}}, {box(0, 0, 30, 30, 1), {{50, 50, 51, 2}}}, {box(5, 5, 10, 10, 3), {}}};
  std::map<std::pair<int, int>, int> counts;
  std::set<std::tuple<int, int, int>> places;
  for (const Sample& sample : draw_samples(images, 100, 7))
    ++counts[{sample.code, sample.image}], places.emplace(sample.image, sample.x, sample.y);
  EXPECT_EQ(counts, (decltype(counts){{{1, 0}, 75}, {{1, 1}, 25}, {{2, 1}, 1}, {{3, 2}, 100}}));
  EXPECT_EQ(places.size(), 201U);
}

TEST(Folds, SplitNoRegionAndSpreadEachClass) {
  const Dataset data = made_up(10, 1, [](int, int, int) { return 0; });
  const std::vector<int> folds = assign_folds(data.samples, 3);
  std::map<std::pair<int, int>, int> counts;
  for (int i = 0; i < data.size(); ++i) {
    EXPECT_EQ(folds[i], folds[i / 30 * 30]);
    ++counts[{data.class_of[i], folds[i]}];
  }
  for (const auto& [key, count] : counts) EXPECT_EQ(count, 60);
}

TEST(HeldOut, UsesNeitherTheOwnRegionNorOverlappingWindows) {
  const auto at = [](int image, int x, int y, int code, int group) {
    return Sample{image, x, y, code, group, group, 0, 0};
  };
  const std::vector samples{at(0, 0, 0, 1, 0), at(0, 500, 0, 1, 0), at(0, 20, 20, 1, 1), at(1, 0, 0, 1, 2),
                            at(0, 21, 0, 2, 3)};
  const Dataset data(samples, parse_features({"stats.mean:r10"}), std::vector<float>{0, 0, 0, 2, 1});
  const auto answer = HeldOut(data, {data.deviations[0]}).answers({0}).front();
  EXPECT_NEAR(answer.posteriors[0], std::exp(-2) / (std::exp(-2) + std::exp(-0.5)), 1e-3);
  EXPECT_FALSE(HeldOut(data, {1}).answers({4}).front().testable);
}

TEST(HeldOut, GradientMatchesFiniteDifferencesAndIsTheSameOnEveryInstructionSet) {
  Random random(1);
  const Dataset data = made_up(4, 2, [&](int c, int, int f) { return random.normal() + c * f; });
  const auto gradient = [&] { return HeldOut(data, {1, 1}).answers({7}, true).front().gradient; };
  const auto merit = [&](double weight) {
    return HeldOut::merit(HeldOut(data, {1, weight}).answers({7}).front().posteriors[0]);
  };
  const std::vector<double> first = gradient();
  EXPECT_NEAR(first[1], (merit(std::exp(0.05)) - merit(std::exp(-0.05))) / 0.1, 0.01);
  for_each_target([&] { EXPECT_EQ(gradient(), first); });
}

TEST(Discriminants, FindTheSmallDifferenceBetweenTwoBands) {
  Random random(2);
  double brightness = 0;
  const Dataset data = made_up(8, 2, [&](int c, int, int f) {
    return f == 0 ? brightness = 10 * random.normal() : brightness + 2 * c + 0.3 * random.normal();
  });
  const Projection projection = discriminants(data);
  EXPECT_NEAR(projection.axes[1] / projection.axes[2], -1, 0.02);
  EXPECT_GT(tune_metric(data, std::nullopt, 0).quality(data, 500).recall, 0.98);
}

// The example of Cohen's kappa with 20, 5, 10 and 15 agreements and disagreements: (0.7 − 0.5) / (1 − 0.5).
TEST(Assessment, GivesRecallPrecisionAndKappa) {
  Assessment assessment(3);
  for (const auto& [truth, given, count] : {std::tuple(0, 0, 20), {0, 1, 5}, {1, 0, 10}, {1, 1, 15}}) {
    for (int i = 0; i < count; ++i)
      assessment.add(truth, given == 0 ? std::vector{1.0, 0.0, 0.0} : std::vector{0.25, 0.75, 0.0});
  }
  EXPECT_EQ(assessment.recall(0), 0.8);
  EXPECT_EQ(assessment.precision(1), 0.75);
  EXPECT_EQ(assessment.recall(2), std::nullopt);
  EXPECT_EQ(assessment.mean_recall(), 0.7);
  EXPECT_EQ(assessment.kappa(), 0.4);
  EXPECT_EQ(assessment.calibration()[7].correct, 15);
}

TEST(Assessment, HasNoKappaForOneClass) {
  Assessment assessment(2);
  for (const double first : {0.9, 0.9, 0.1}) assessment.add(0, std::vector{first, 1 - first});
  EXPECT_EQ(assessment.kappa(), std::nullopt);
}

TEST(Legend, NamesByKeyKeepsFullNamesAndColoursTheRestApart) {
  std::vector<MapClass> classes{{1, "cu_HUM", {}}, {2, "stratus", {}}};
  for (int code = 3; code < 200; ++code) classes.push_back({code, "other", {}});
  apply_legend({{"Cu hum", "Cumulus humilis", Colour{1, 2, 3}},
                {"St", "Stratus", Colour{4, 5, 6}},
                {"3", "Third", {}}},
               classes);
  EXPECT_EQ(classes[0], (MapClass{1, "Cumulus humilis", {1, 2, 3}}));
  EXPECT_EQ(classes[1], (MapClass{2, "stratus", {4, 5, 6}}));
  EXPECT_EQ(classes[2].name, "Third");
  std::set<Colour> colours;
  for (const MapClass& each : classes) colours.insert(each.colour);
  EXPECT_EQ(colours.size(), classes.size());
}

TEST(Legend, ColoursByNameThenByTheImageAndKeepsAlikeClassesApart) {
  std::vector<MapClass> classes{{1, "Open_water", {}},
                                {2, "Mixed forests", {}},
                                {3, "cloud shadow", {}},
                                {4, "Non-forest", {}},
                                {5, "Lake", {}}};
  apply_legend({}, classes, {{1, {200, 0, 0}}, {4, {230, 200, 120}}});
  EXPECT_EQ(hex(classes[0].colour), "#2864c8");
  EXPECT_EQ(hex(classes[1].colour), "#1e6e32");
  EXPECT_LT(classes[2].colour[1], 80);
  EXPECT_EQ(classes[3].colour, (Colour{230, 200, 120}));
  EXPECT_NE(classes[4].colour, classes[0].colour);
  EXPECT_GT(classes[4].colour[2], classes[4].colour[0] + 50);
}

TEST(Legend, DoesNotTakeTheNameOfOneClassForTheCodeOfAnother) {
  // Text classes, numbered in sorted order.
  std::vector<MapClass> classes{{1, "1", {}}, {2, "10", {}}, {3, "2", {}}, {4, "x", {}}};
  auto without_a_row = classes;
  apply_legend({{"2", "Two", {}}, {"10", "Ten", {}}}, classes);
  EXPECT_EQ(classes[1].name, "Ten");
  EXPECT_EQ(classes[2].name, "Two");
  apply_legend({{"2", "Two", {}}}, without_a_row);
  EXPECT_EQ(without_a_row[1].name, "10");
}

}  // namespace
}  // namespace nephos::test
