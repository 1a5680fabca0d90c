#include "core/model/model.h"

#include <fstream>
#include <numeric>

#include "core/cpu_backend.h"
#include "core/text.h"
#include "test/support/committee_cases.h"

namespace nephos::test {
namespace {

// Written by hand to docs/model.md. It must open in every later release.
std::string version_1() { return text(std::ifstream(NEPHOS_SOURCE_DIR "/test/data/model_v1.json").rdbuf()); }

// Trained by TrainPNN on sample_image().
std::string version_3() { return text(std::ifstream(NEPHOS_SOURCE_DIR "/test/data/model_v3.json").rdbuf()); }

// Its right half is rougher in the first band, and its lower half brighter in the second.
Block sample_image() {
  Block image{{0, 0, 96, 96}, {}};
  auto *first = image.bands[1].resize<uint8_t>(image.rect.area()),
       *second = image.bands[2].resize<uint8_t>(image.rect.area());
  for (int at = 0; at < 96 * 96; ++at) {
    const int noise = at * at % 1009 % 21 - 10;
    first[at] = 120 + noise * (at % 96 < 48 ? 2 : 5),
    second[at] = (at / 96 < 48 ? 100 : 108) + at * at % 997 % 15;
  }
  return image;
}

void expect_damage_named(const std::string& sound, const std::string& damaged, const std::string& cause,
                         std::string json = version_1()) {
  json.replace(json.find(sound), sound.size(), damaged);
  EXPECT_THAT([&] { model_from_json(json); }, fails_with(cause)) << damaged;
}

TEST(Model, ReadsFormatVersion1) {
  const Model model = model_from_json(version_1());
  EXPECT_EQ(model.recipe.features, parse_features({"glcm.entropy:b2:r3x5:1,-1", "pixel:b1"}));
  EXPECT_EQ(model.recipe.ranges.at(2), (Range{0.25, 0.75}));
  EXPECT_EQ(model.recipe.levels, 16);
  EXPECT_EQ(model.input.bands, 3);
  EXPECT_EQ(model.classes[1], (MapClass{333, "Ледяное <поле>", {0, 128, 255}}));
  EXPECT_EQ(model.pnn().classes[1], (Pnn::Class{3, {3, 1}}));
  EXPECT_EQ(model.nodata_code(), 65535);
  // The query projects to 2, and the patterns to 1, 3 and 5: z-scores 0, −0.5, 0.5 and 1.5.
  std::vector<double> posteriors(2);
  const auto outcome =
      Network(model).posteriors(model.pnn().projection.apply(std::vector<float>{1, 0}, 2), posteriors);
  const double first = 0.25 * std::exp(-0.5), second = 0.75 * std::exp(-4.5);
  EXPECT_NEAR(posteriors[0], first / (first + second), 1e-12);
  EXPECT_NEAR(outcome.log_density, std::log(first + second), 1e-12);
}

TEST(Model, ReadsFormatVersion2) {
  const Model model =
      model_from_json(text(std::ifstream(NEPHOS_SOURCE_DIR "/test/data/model_v2.json").rdbuf()));
  EXPECT_THAT(model.input.band_names, ::testing::ElementsAre("B4", "B5"));
  EXPECT_THAT(model.input.band_units, ::testing::ElementsAre("reflectance", ""));
  EXPECT_EQ(model.input.processing.at("NEPHOS_SUN_CORRECTED"), "YES");
  EXPECT_EQ(model.input.nodata, -1);
  EXPECT_TRUE(model.input.described && model.input.keep_fill);
  EXPECT_EQ(model.input.typical.distance(std::vector{1.25F}), 2);
  // The patterns have z-scores −1 and 1, and the query is on the first.
  std::vector<double> posteriors(2);
  Network(model).posteriors(std::vector{0.25F}, posteriors);
  EXPECT_NEAR(posteriors[0], 1 / (1 + std::exp(-2)), 1e-12);
}

TEST(Model, ReadsFormatVersion4) {
  const std::string json = text(std::ifstream(NEPHOS_SOURCE_DIR "/test/data/model_v4.json").rdbuf());
  const Model model = model_from_json(json);
  const Quantiser quantise = model.recipe.quantiser(1);
  EXPECT_THAT((std::array{quantise(0), quantise(1), quantise(99), quantise(1e9)}),
              ::testing::ElementsAre(0, 1, 2, 3));
  expect_damage_named("[1, 10, 100]", "[1, 10]", "need 3 ascending", json);
  expect_damage_named("[1, 10, 100]", "[1, 100, 10]", "need 3 ascending", json);
}

TEST(Model, SurvivesARoundTripBitForBit) {
  for (const NetworkCase& network : network_cases()) {
    const Model read = model_from_json(to_json(network.model));
    EXPECT_EQ(read.classes, network.model.classes);
    EXPECT_EQ(read.pnn().classes, network.model.pnn().classes);
    EXPECT_EQ(read.pnn().scale, network.model.pnn().scale);
    EXPECT_EQ(to_json(read), to_json(network.model));
  }
}

// The figures are those of the release that introduced the format, and may never change.
TEST(Model, OfFormatVersion3GivesTheMapThatItGave) {
  const Model model = model_from_json(version_3());
  const Block image = sample_image();
  const Classified map = classify(*cpu::make_predictor(model, {}, kAmpleMemory), model, image, image.rect);
  std::map<int, int> areas;
  for (const uint16_t label : map.labels) ++areas[label];
  EXPECT_EQ(areas, (std::map<int, int>{{1, 2284}, {2, 4653}, {7, 2279}}));
  EXPECT_NEAR(std::accumulate(map.confidence.begin(), map.confidence.end(), 0.0), 6598.843, 1e-3);
}

TEST(Model, NamesWhatIsDamagedInACommittee) {
  for (const auto& [sound, damaged, cause] : std::vector<std::array<std::string, 3>>{
           {"\"smoothing\": 2", "\"smoothing\": 26", "smoothing"},
           {"\"band\": 1,\n", "\"band\": 2,\n", "must ascend"},
           {"\"level\": 2", "\"level\": 6", "level"},
           {"\"level\": 2", "\"level\": 0", "pixels must come first"},
           {"[0, 2]", "[0, 16]", "radius"},
           {"[0, 2]", "[0, 1, 2]", "centre"},
           {"\"mean:c2\"", "\"mean:c3\"", "every component"},
           {"\"cube\"", "\"cubes\"", "cubes"},
           {"\"patchiness:d4\"", "\"patchiness:d8\"", "patchiness:d8"},
           {"\"dimensions\": 2", "\"dimensions\": 1", "does not have 1 values"}})
    expect_damage_named(sound, damaged, cause, version_3());
}

TEST(Model, NamesWhatIsDamaged) {
  expect_damage_named("nephos-pnn", "other", "not a Nephos model");
  expect_damage_named("\"version\": 1", "\"version\": 99", "format version 99");
  expect_damage_named("\"sigma\": 0.5", "\"sigma\": 0", "Sigma");
  expect_damage_named("\"sigma\"", "\"sigmb\"", "sigma");
  expect_damage_named("\"levels\": 16", "\"levels\": 2.5", "'levels' is not a whole number");
  expect_damage_named("\"levels\": 16", "\"levels\": 4294967312", "'levels' is not a whole number");
  expect_damage_named("\"band\": 2", "\"band\": 1", "Band 2 has no range");
  expect_damage_named("\"image_bands\": 3", "\"image_bands\": 1", "band");
  expect_damage_named("pixel:b1", "glcm", "full name");
  expect_damage_named("[[3, 1]]", "[[3]]", "does not have 2 values");
  expect_damage_named("[[3, 1]]", "[[3, 1e60]]", "not finite");
  expect_damage_named("[[3, 1]]", "[]", "no pattern");
  expect_damage_named("333", "0", "must ascend");
  expect_damage_named("#0080ff", "blue", "colour");
  expect_damage_named("\"scale\": [2]", "\"scale\": [0]", "scale");
}

TEST(Model, RefusesEveryTruncation) {
  const std::string json = version_1();
  for (size_t size = 0; size < json.rfind('}'); ++size)
    EXPECT_THROW(model_from_json(json.substr(0, size)), std::runtime_error);
}

}  // namespace
}  // namespace nephos::test
