#include "core/texture/zones/zonal_texture.h"
#include "test/support/cases.h"
#include "test/support/reference.h"

namespace nephos::test {
namespace {

std::vector<double> of_zone(const Block& block, Recipe recipe, const Rect& box, int strip_rows) {
  std::vector<Run> runs;
  for (int y = box.y; y < box.bottom(); ++y) runs.push_back({y, box.x, box.right(), 0});
  for (Feature& feature : recipe.features) feature.radius = {};
  ZonalTexture texture(recipe, {Zone(runs)});
  for (const Rect& strip : block.rect.tiles(block.rect.cols, strip_rows)) {
    if (texture.begin_strip(strip).cols > 0) texture.add(block);
  }
  return texture.features;
}

TEST(Zones, ARectangleHasTheFeaturesOfTheSameWindowInStripsOfAnyHeight) {
  int compared = 0;
  for (int seed = 0; seed < 100; ++seed) {
    TextureCase texture = random_texture_case(seed, 40);
    std::erase_if(texture.recipe.features, [](const Feature& feature) { return feature.band == 2; });
    const Rect image = texture.block.rect, centre{image.x + image.cols / 2, image.y + image.rows / 2, 1, 1};
    const std::vector<double> expected =
        reference_features(texture.block, texture.recipe, centre.x, centre.y);
    if (std::isnan(expected[0])) continue;
    const std::vector<double> found = of_zone(
        texture.block, texture.recipe, centre.padded(texture.recipe.reach()).cropped(image), 1 + seed % 7);
    for (size_t f = 0; f < expected.size(); ++f, ++compared) {
      ASSERT_TRUE(std::isnan(expected[f])
                      ? std::isnan(found[f])
                      : std::abs(found[f] - expected[f]) <= 1e-5 * std::max(1.0, std::abs(expected[f])))
          << seed << ": " << texture.recipe.features[f].name() << " is " << found[f] << ", not "
          << expected[f];
    }
  }
  EXPECT_GT(compared, 2000);
}

// Of n pairs, one is (254, 255) and the rest are (255, 255). The expected values follow from p = 1 / n.
TEST(Zones, TheSumsOfAHundredBillionNearlyEqualPairsNeitherOverflowNorCancel) {
  constexpr double kPairs = 1e11, kShare = 1 / kPairs;
  const std::vector<PairCounts::Cell> cells{{255, 255, uint64_t(kPairs) - 1}, {254, 255, 1}};
  const Sums sums = PairCounts(256).sums(cells, histograms_for({~uint64_t{0} >> 32}), 510, {});
  EXPECT_NEAR(evaluate(Formula::kTotalVariance, sums, 511) / kShare, 1, 1e-9);
  EXPECT_NEAR(evaluate(Formula::kTotalShade, sums, 511) / kShare, -1, 1e-9);
  EXPECT_NEAR(evaluate(Formula::kCellEnergy, sums, 511), 1 - 2 * kShare, 1e-14);
  EXPECT_NEAR(evaluate(Formula::kCellEntropy, sums, 511) / kShare, std::log2(2 * std::exp(1) * kPairs), 0.01);
}

}  // namespace
}  // namespace nephos::test
