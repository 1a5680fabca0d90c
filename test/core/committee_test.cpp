#include "core/committee/voting.h"
#include "core/cpu_backend.h"
#include "core/training/committee/condensing.h"
#include "core/training/committee/design.h"
#include "core/training/committee/spectrum.h"
#include "test/support/committee_cases.h"
#include "test/support/committee_reference.h"

namespace nephos::test {
namespace {

using testing::ElementsAre;

Classified on_cpu(const NetworkCase& image, const Rejection& rejection = {}, size_t memory = kAmpleMemory) {
  return classify(*cpu::make_predictor(image.model, rejection, memory), image.model, image.block,
                  image.block.rect);
}

TEST(Committee, GivesTheMapOfTheDoublePrecisionReference) {
  constexpr double kTolerance = 1e-3;
  int no_data = 0, unknown = 0, compared = 0;
  for (int seed = 0; seed < 24; ++seed) {
    const NetworkCase image = random_committee_case(seed, 100);
    const Classified found = on_cpu(image), rejecting = on_cpu(image, {0.5, true, 99});
    const std::vector<ReferencePixel> expected = reference_map(*image.model.committee(), image.block);
    int wrong = 0;
    double error = 0;
    for (size_t at = 0; at < expected.size(); ++at) {
      const auto& [probabilities, winner, lead, novelty] = expected[at];
      if (probabilities.empty()) {
        ++no_data,
            wrong += found.labels[at] != image.model.nodata_code() || !std::isnan(found.confidence[at]);
        continue;
      }
      for (size_t c = 0; c < probabilities.size(); ++c) {
        const double gap = std::abs(found.probabilities[c * expected.size() + at] - probabilities[c]);
        error = gap <= error ? error : gap;
      }
      if (lead < kTolerance) continue;
      ++compared, wrong += found.labels[at] != image.model.classes[winner].code;
      wrong += found.confidence[at] != found.probabilities[winner * expected.size() + at];
      if (std::abs(novelty - 1) < kTolerance || std::abs(probabilities[winner] - 0.5) < kTolerance) continue;
      const bool is_unknown = novelty > 1 || probabilities[winner] < 0.5;
      unknown += is_unknown, wrong += rejecting.labels[at] != (is_unknown ? 99 : found.labels[at]);
    }
    EXPECT_EQ(wrong, 0) << seed;
    EXPECT_LT(error, kTolerance) << seed;
  }
  EXPECT_GT(no_data, 1000);
  EXPECT_GT(unknown, 1000);
  EXPECT_GT(compared - unknown, 50'000);
}

TEST(Committee, HasTheSameBitsOnEveryInstructionSetAndInAnyMemory) {
  for (int seed = 30; seed < 42; ++seed) {
    const NetworkCase image = random_committee_case(seed, 150);
    const Classified first = on_cpu(image);
    for_each_target([&] { EXPECT_TRUE(same_bits(on_cpu(image), first)) << seed; });
    EXPECT_TRUE(same_bits(on_cpu(image, {}, 0), first)) << seed;
    std::vector<uint16_t> alone(first.labels.size());
    cpu::make_predictor(image.model, {}, kAmpleMemory)
        ->classify(image.block, image.block.rect, {alone.data()});
    EXPECT_EQ(alone, first.labels) << seed;
  }
}

TEST(Committee, IsTrainedToTheSameFileOnEveryInstructionSet) {
  const std::string first = to_json(random_committee_case(7, 100).model);
  for_each_target([&] { EXPECT_EQ(to_json(random_committee_case(7, 100).model), first); });
}

TEST(Committee, NeedsNoPixelBeyondItsReach) {
  for (int seed = 50; seed < 62; ++seed) {
    const NetworkCase image = random_committee_case(seed, 700);
    const auto classifier = cpu::make_predictor(image.model, {}, kAmpleMemory);
    Random random(seed);
    for (int i = 0; i < 6; ++i) {
      const Rect whole = image.block.rect;
      const Rect tile = Rect{random.between(0, whole.cols - 1), random.between(0, whole.rows - 1),
                             random.between(1, 70), random.between(1, 70)}
                            .cropped(whole);
      EXPECT_TRUE(same_bits(classify(*classifier, image.model, surroundings(image, tile), tile),
                            classify(*classifier, image.model, image.block, tile)))
          << seed;
    }
  }
}

TEST(Committee, ComesBackWholeFromItsFile) {
  for (int seed = 0; seed < 6; ++seed) {
    NetworkCase image = random_committee_case(seed, 60);
    const Classified before = on_cpu(image);
    image.model = model_from_json(to_json(image.model));
    EXPECT_TRUE(same_bits(on_cpu(image), before)) << seed;
  }
}

TEST(Committee, GivesTheSameCoordinatesAtAnyStepAndInAnyMemory) {
  for (int seed = 0; seed < 8; ++seed) {
    const NetworkCase image = random_committee_case(seed, 200);
    const Rect whole = image.block.rect;
    const Grid some{2, 1, whole.cols / 3 - 1, whole.rows / 3, 3};
    const std::vector<float> all =
        extract(*cpu::make_extractor(image.model, kAmpleMemory), image, Grid::of(whole));
    std::vector<float> picked;
    for (size_t at = 0; at < some.size() * image.model.dimensions(); ++at) {
      const int cell = int(at % some.size());
      picked.push_back(all[at / some.size() * whole.area() +
                           whole.index(2 + cell % some.cols * 3, 1 + cell / some.cols * 3)]);
    }
    EXPECT_TRUE(same_bits(extract(*cpu::make_extractor(image.model, 0), image, some), picked)) << seed;
  }
}

TEST(Condensing, FindsSeparateClustersAndWeighsThemByTheirSize) {
  const Condensed found = condense(std::vector<float>{0, 2, 1, 100, 50, 52}, 1, 3);
  std::map<float, float> weights;
  for (size_t i = 0; i < 3; ++i) weights[found.patterns.patterns[i]] = 6 * found.patterns.weights[i];
  EXPECT_EQ(weights, (std::map<float, float>{{1, 3}, {51, 2}, {100, 1}}));
  EXPECT_NEAR(found.variance, 4.0 / 6, 1e-6);
  EXPECT_THAT(condense(std::vector<float>{7, 7, 7}, 1, 3).patterns.weights, ElementsAre(1));
}

TEST(Spectrum, ScalesPowersAsItScalesTheirDecibelsAndDropsRepeatedBands) {
  Random random(1);
  std::vector<PixelSampler::Pixel> pixels;
  for (int i = 0; i < 2000; ++i) {
    const double decibels = 6 * random.normal() - 20;
    pixels.push_back({0, {}, {decibels, std::pow(10, decibels / 10), 5}});
  }
  const Spectrum spectrum = fit_spectrum({1, 2, 3}, pixels);
  EXPECT_FALSE(spectrum.bands[0].least);
  EXPECT_TRUE(spectrum.bands[1].least);
  ASSERT_EQ(spectrum.components.size(), 1U);
  EXPECT_NEAR(spectrum.components[0].deviation, std::sqrt(2), 1e-4);
}

TEST(Design, HasWideWindowsOnlyForManyLargeLabels) {
  const auto widths = [](float side, int places, std::optional<int> radius = {}) {
    std::vector<Sample> samples;
    for (int i = 0; i < 2 * places; ++i) samples.push_back({0, 0, 0, i / places, i, i, side, side * side});
    std::vector<int> found;
    for (const Member& member : design_committee({{}, {{}}}, samples, radius).all())
      found.push_back(member.scale.width());
    return found;
  };
  EXPECT_THAT(widths(9, 500), ElementsAre(1, 4, 40, 80));
  EXPECT_THAT(widths(500, 1), ElementsAre(1, 4, 40, 80));
  EXPECT_THAT(widths(500, 20), ElementsAre(1, 4, 40, 80, 96, 224, 480));
  EXPECT_THAT(widths(500, 20, 12), ElementsAre(1, 4, 24, 16));
}

}  // namespace
}  // namespace nephos::test
