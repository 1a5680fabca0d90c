#include "gpu/backend.h"

#include "core/cpu_backend.h"
#include "gpu/hulls.h"
#include "test/support/committee_cases.h"
#include "test/support/point_sets.h"

namespace nephos::test {
namespace {

class Gpu : public testing::Test {
  void SetUp() override {
    if (const auto found = gpu::availability(); found.devices == 0)
      GTEST_SKIP() << "No GPU: " << found.reason;
  }
};

void expect_cpu_bits(const TextureCase& texture, const gpu::Options& options = {}) {
  EXPECT_TRUE(same_bits(extract(*gpu::make_extractor(texture.recipe, options), texture),
                        extract(*cpu::make_extractor(texture.recipe), texture)));
}

TEST_F(Gpu, GivesTheSameFeatureBitsAsTheCpu) {
  for (int seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE(seed);
    expect_cpu_bits(random_texture_case(seed, seed < 110 ? 70 : 800));
  }
}

TEST_F(Gpu, GivesACommitteesBitsAsTheCpuDoes) {
  for (int seed = 0; seed < 40; ++seed) {
    const NetworkCase image = random_committee_case(seed, seed < 34 ? 150 : 900);
    const Model& model = image.model;
    const Rect tile = image.block.rect.padded({-seed % 5, -seed % 3});
    const Rejection rejection = seed % 2 ? Rejection{0.5, true, 99} : Rejection();
    const gpu::Options options{.memory = seed % 3 ? kAmpleMemory : size_t{1} << 20};
    EXPECT_TRUE(
        same_bits(classify(*gpu::make_predictor(model, rejection, options), model, image.block, tile),
                  classify(*cpu::make_predictor(model, rejection, kAmpleMemory), model, image.block, tile)))
        << seed;
    const Grid grid{1, 2, tile.cols / 3, tile.rows / 3 - 1, 3};
    EXPECT_TRUE(same_bits(extract(*gpu::make_extractor(model, options), image, grid),
                          extract(*cpu::make_extractor(model, kAmpleMemory), image, grid)))
        << seed;
  }
}

TEST_F(Gpu, GivesTheSameFeatureBitsInTheLargestWindow) {
  for (const int level : {0, 128, 255}) expect_cpu_bits(nearly_flat_case(level));
}

TEST_F(Gpu, GivesTheSameFeatureBitsInPiecesOfAFewRows) {
  for (int seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    expect_cpu_bits(random_texture_case(seed, 70), {.memory = 200'000});
  }
}

TEST_F(Gpu, GivesTheReferencePosteriorsAndTheLabelsOfTheCpu) {
  for (const NetworkCase& network : network_cases()) {
    std::vector<Classified> results{classify(*cpu::make_classifier(network.model), network, false)};
    for (const size_t memory : {size_t{1} << 30, size_t{100'000}}) {
      const auto classifier = gpu::make_classifier(network.model, {}, {.memory = memory});
      for (const bool posteriors : {false, true})
        results.push_back(classify(*classifier, network, posteriors));
    }
    expect_exact(network, results);
  }
}

TEST_F(Gpu, SettlesTheUnknownClassExactly) {
  expect_exact_rejection(
      [](const Model& model, const Rejection& rejection) { return gpu::make_classifier(model, rejection); });
}

TEST_F(Gpu, ProvesTheSameResultsFromSharesOfTheClasses) {
  expect_exact_shares([](const Model& model) { return gpu::make_classifier(model); });
}

TEST_F(Gpu, GivesTheHullsOfTheCpuForGroups) {
  const PointGroups groups = mixed_groups(0, {1, 2, 3, 16, 16, 100, 2500, 30'000});
  EXPECT_TRUE(gpu::convex_hulls(groups) == convex_hulls(groups));
}

TEST_F(Gpu, GivesTheHullOfTheCpuForOneSet) {
  for (const std::string_view shape : kShapes) {
    for (const size_t count : {1, 40, 700, 200'000}) {
      const PointGroups set{point_set(shape, count, 5), {0, count}};
      EXPECT_TRUE(gpu::convex_hulls(set) == convex_hulls(set)) << shape << ", " << count;
    }
  }
}

}  // namespace
}  // namespace nephos::test
