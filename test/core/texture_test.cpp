#include <omp.h>

#include "core/cpu_backend.h"
#include "core/text.h"
#include "core/texture/point_texture.h"
#include "test/support/cases.h"
#include "test/support/reference.h"

namespace nephos::test {
namespace {

std::vector<float> extract_on_cpu(const TextureCase& texture) {
  return extract(*cpu::make_extractor(texture.recipe), texture);
}

// Checks `count` samples, the corners first.
void expect_reference(const TextureCase& texture, int count) {
  const std::vector<float> features = extract_on_cpu(texture);
  const Grid grid = texture.grid;
  Random random(count);
  for (int i = 0; i < count; ++i) {
    const int col = i < 4 ? i % 2 * (grid.cols - 1) : random.between(0, grid.cols - 1);
    const int row = i < 4 ? i / 2 * (grid.rows - 1) : random.between(0, grid.rows - 1);
    const auto expected =
        reference_features(texture.block, texture.recipe, grid.x + col * grid.step, grid.y + row * grid.step);
    for (size_t f = 0; f < expected.size(); ++f) {
      const float got = features[f * grid.size() + size_t(row) * grid.cols + col];
      const bool close = std::isnan(expected[f])
                             ? std::isnan(got)
                             : std::abs(got - expected[f]) <= 1e-5 * std::max(1.0, std::abs(expected[f]));
      ASSERT_TRUE(close) << texture.recipe.features[f].name() << " at " << col << "," << row << " is " << got
                         << ", not " << expected[f];
    }
  }
}

TEST(Texture, MatchesTheReferenceOnRandomImages) {
  for (int seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE(seed);
    expect_reference(random_texture_case(seed, 40), 10);
  }
}

TEST(Texture, MatchesTheReferenceWhereWindowsHaveMoreRowsThanBins) {
  for (int seed = 500; seed < 512; ++seed) {
    SCOPED_TRACE(seed);
    TextureCase texture = random_texture_case(seed, 90);
    texture.recipe.levels = 4, texture.recipe.uneven.clear();
    texture.recipe.features = parse_features({"all:r3x7:d1", "glcm.maxprob:b2:r2x6:1,-1"});
    expect_reference(texture, 20);
    const std::vector<float> first = extract_on_cpu(texture);
    for_each_target([&] { EXPECT_TRUE(same_bits(extract_on_cpu(texture), first)); });
  }
}

TEST(Texture, MatchesTheReferenceOnANearlyFlatWindowOfTheLargestRadius) {
  for (const int level : {0, 128, 255}) expect_reference(nearly_flat_case(level), 2);
}

TEST(Texture, MatchesTheReferenceWhereTheFourthPowersAreLargest) {
  TextureCase stripes = nearly_flat_case(0);
  auto& values = std::get<std::vector<uint8_t>>(stripes.block.bands[1].stored);
  for (size_t at = 0; at < values.size(); ++at) values[at] = at / 513 % 5 == 0 ? 255 : 0;
  stripes.recipe.features = parse_features({"all:r255:d1"});
  expect_reference(stripes, 1);
}

// The matrix of figure 2 in Haralick, Shanmugam and Dinstein (1973) has 4, 4, 6 and 2 on its diagonal, and 2,
// 1 and 1 on either side.
TEST(Texture, GivesTheValuesOfTheTextbookExample) {
  TextureCase example{
      {{0, 0, 4, 4}, {}},
      {parse_features({"glcm.energy:1,0", "glcm.contrast:1,0", "glcm.maxprob:1,0"}), 4, {{1, {0, 4}}}},
      {1, 1, 1, 1, 1}};
  example.block.bands[1].stored = std::vector<uint8_t>{0, 0, 1, 1, 0, 0, 1, 1, 0, 2, 2, 2, 2, 2, 3, 3};
  EXPECT_THAT(extract_on_cpu(example),
              testing::Pointwise(testing::FloatEq(), {84.F / 576, 14.F / 24, 6.F / 24}));
}

TEST(Texture, ReadsPixelsThatItBorrows) {
  const std::array<int16_t, 3> callers{-7, 0, 9};
  TextureCase example{{{0, 0, 3, 1}, {}}, {{Feature::pixel(1)}, 4, {}}, {0, 0, 3, 1, 1}};
  example.block.bands[1].borrowed = std::span<const int16_t>(callers);
  EXPECT_THAT(extract_on_cpu(example), testing::ElementsAre(-7, 0, 9));
}

TEST(Texture, GivesTheFlatValuesThatTheTableStates) {
  TextureCase flat{{{0, 0, 5, 5}, {}}, {parse_features({"all"}), 8, {{1, {0, 8}}}}, {2, 2, 1, 1, 1}};
  flat.block.bands[1].stored = std::vector<uint8_t>(25, 3);
  const std::map<std::string_view, float> meaning{{"0", 0}, {"1", 1}, {"v", 3}, {"2v", 6}, {"v²", 9}};
  const std::vector<float> features = extract_on_cpu(flat);
  ASSERT_EQ(features.size(), 42U);
  for (size_t i = 0; i < 42; ++i)
    EXPECT_EQ(features[i], meaning.at(statistics()[i].flat_value)) << statistics()[i].name;
}

TEST(Texture, IsBitIdenticalOnEveryInstructionSet) {
  for (int seed = 200; seed < 230; ++seed) {
    const TextureCase texture = seed == 200 ? nearly_flat_case(255) : random_texture_case(seed, 70);
    const std::vector<float> first = extract_on_cpu(texture);
    for_each_target([&] { EXPECT_TRUE(same_bits(extract_on_cpu(texture), first)) << seed; });
  }
}

TEST(Texture, IsBitIdenticalForAnyNumberOfThreads) {
  TextureCase wide = random_texture_case(1, 2);
  wide.block = {{0, 0, 1300, 90}, {}};
  Random random(1);
  for (const int band : {1, 2}) {
    auto& values = wide.block.bands[band].stored.emplace<std::vector<uint8_t>>(wide.block.rect.area());
    for (uint8_t& value : values) value = random.between(0, 255);
  }
  wide.recipe = {
      parse_features({"glcm.entropy:r3:d1", "gldv.shade:b2:r9x20:1,-2"}), 32, {{1, {0, 256}}, {2, {0, 256}}}};
  wide.grid = Grid::of(wide.block.rect);
  const int threads = omp_get_max_threads();
  omp_set_num_threads(1);
  const std::vector<float> alone = extract_on_cpu(wide);
  omp_set_num_threads(5);
  EXPECT_TRUE(same_bits(extract_on_cpu(wide), alone));
  omp_set_num_threads(threads);
}

TEST(Texture, GivesAPartOfTheGridTheSameBitsAsTheWhole) {
  for (int seed = 300; seed < 340; ++seed) {
    TextureCase texture = random_texture_case(seed, 60);
    const auto extractor = cpu::make_extractor(texture.recipe);
    const Grid whole = texture.grid;
    const std::vector<float> all = extract(*extractor, texture);
    const Rect cells{whole.cols / 3, whole.rows / 2, divide_up(whole.cols, 2), divide_up(whole.rows, 3)};
    texture.grid = whole.part(cells);
    std::vector<float> expected;
    for (size_t f = 0; f < texture.recipe.features.size(); ++f) {
      for (int y = cells.y; y < cells.bottom(); ++y) {
        for (int x = cells.x; x < cells.right(); ++x)
          expected.push_back(all[f * whole.size() + size_t(y) * whole.cols + x]);
      }
    }
    EXPECT_TRUE(same_bits(extract(*extractor, texture), expected)) << seed;
  }
}

std::vector<float> at_point(const TextureCase& texture) {
  PointTexture points(texture.recipe);
  PointTexture::Scratch scratch(texture.recipe.levels);
  std::vector<float> features(texture.recipe.features.size());
  points.load(texture.block, texture.grid.extent());
  points.extract(texture.grid.x, texture.grid.y, features.data(), scratch);
  return features;
}

TEST(PointTexture, GivesTheSameBitsAsSlidingWindows) {
  for (int seed = 400; seed < 500; ++seed) {
    TextureCase texture = seed == 400 ? nearly_flat_case(255) : random_texture_case(seed, 30);
    texture.grid = texture.grid.part({texture.grid.cols / 2, texture.grid.rows / 3, 1, 1});
    EXPECT_TRUE(same_bits(at_point(texture), extract_on_cpu(texture))) << seed;
  }
}

}  // namespace
}  // namespace nephos::test
