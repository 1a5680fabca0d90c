#include "core/texture/feature.h"

#include <fstream>

#include "core/text.h"
#include "test/support/cases.h"

namespace nephos::test {
namespace {

std::string names(const std::vector<std::string>& words, const FeatureDefaults& defaults = {}) {
  std::string all;
  for (const Feature& feature : parse_features(words, defaults))
    all += (all.empty() ? "" : " ") + feature.name();
  return all;
}

void expect_refused(const std::string& word, const std::string& cause) {
  EXPECT_THAT([&] { parse_features({word}); }, fails_with(cause)) << word;
}

TEST(Feature, TakesWhatIsLeftOutFromTheDefaults) {
  EXPECT_EQ(names({"glcm.entropy", "stats.mean", "pixel"}),
            "glcm.entropy:b1:r10:d1 stats.mean:b1:r10 pixel:b1");
}

TEST(Feature, TakesQualifiersInAnyOrderAndLetterCase) {
  EXPECT_EQ(names({"GLCM.Entropy:-1,+2:R31x4:b2"}), "glcm.entropy:b2:r31x4:-1,2");
}

TEST(Feature, ExpandsListsByBandThenRadiusThenOffset) {
  const FeatureDefaults lists{{1, 3}, {{2, 2}}, {{{1, 0}, false}, {{4, 0}, true}}};
  EXPECT_EQ(names({"gldv.mean", "stats.mean"}, lists),
            "gldv.mean:b1:r2:1,0 gldv.mean:b1:r2:d4 gldv.mean:b3:r2:1,0 gldv.mean:b3:r2:d4 stats.mean:b1:r2 "
            "stats.mean:b3:r2");
}

TEST(Feature, ExpandsFamilies) {
  for (const auto& [family, count] :
       std::map<std::string, size_t>{{"stats", 6}, {"glcm", 19}, {"gldv", 8}, {"sadh", 9}, {"all", 42}}) {
    EXPECT_EQ(parse_features({family}).size(), count) << family;
  }
}

TEST(Feature, ReadsItsOwnName) {
  for (const Feature& feature : parse_features({"all:b7:r3x255:-2,5", "all:d9", "pixel:b4"})) {
    EXPECT_EQ(parse_features({feature.name()}), std::vector{feature});
  }
}

TEST(Feature, NamesWhatIsWrong) {
  expect_refused("glcm.entrpy", "glcm.entropy");
  expect_refused("haralick", "Unknown feature 'haralick'");
  expect_refused("glcm.energy,glcm.entropy", "spaces");
  expect_refused("glcm:b0", "from 1");
  expect_refused("glcm:r0", "between 1 and 255");
  expect_refused("glcm:r256", "between 1 and 255");
  expect_refused("glcm:r2.5", "like 10 or 10x5");
  expect_refused("glcm:r1x2x3", "like 10 or 10x5");
  expect_refused("glcm:r99999999999", "like 10 or 10x5");
  expect_refused("glcm:1", "like 1,0 or d1");
  expect_refused("glcm:", "like 1,0 or d1");
  expect_refused("glcm:d0", "between 1 and 510");
  expect_refused("glcm:r2:r3", "repeats");
  EXPECT_THAT([] { parse_features(std::vector<std::string>(25, "all")); }, fails_with("More than 1024"));
}

TEST(Statistics, PageInTheDocsIsUpToDate) {
  EXPECT_EQ(text(std::ifstream(NEPHOS_SOURCE_DIR "/docs/statistics.md").rdbuf()), statistics_reference())
      << "Run ./run docs";
}

}  // namespace
}  // namespace nephos::test
