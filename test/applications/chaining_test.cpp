#include <filesystem>

#include <otbWrapperApplicationRegistry.h>

#include "geo/gdal_support.h"
#include "test/support/cases.h"

namespace nephos::test {
namespace {

using App = otb::Wrapper::Application::Pointer;
using Settings = std::map<std::string, std::string>;

App application(const std::string& name, const Settings& settings) {
  otb::Wrapper::ApplicationRegistry::SetApplicationPath(NEPHOS_APPLICATIONS ":" OTB_APPLICATIONS);
  App made = otb::Wrapper::ApplicationRegistry::CreateApplication(name);
  if (!made) fail("There is no application ", name);
  for (const auto& [key, value] : settings) {
    const auto type = made->GetParameterType(key);
    const bool list = type == otb::Wrapper::ParameterType_StringList ||
                      type == otb::Wrapper::ParameterType_InputImageList ||
                      type == otb::Wrapper::ParameterType_InputFilenameList;
    list ? made->SetParameterStringList(key, {value}) : made->SetParameterString(key, value);
  }
  return made;
}

class Chaining : public testing::Test {
 protected:
  void SetUp() override {
    std::filesystem::create_directories(folder_);
    std::vector<float> scene, labels;
    Random random(1);
    for (int i = 0; i < kCols * kRows; ++i) {
      const bool rough = i % kCols / 75 % 2;
      scene.push_back(i % 997 == 0 ? 0.F : float(100 + random.between(0, rough ? 60 : 45)));
      labels.push_back(rough ? 300 : 2);
    }
    write("scene.tif", scene);
    write("labels.tif", labels);
  }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::string path(const std::string& name) const { return folder_ / name; }

  // Runs `first` and `second` with a file between them, and joined in memory, and compares the results.
  void expect_same_either_way(const std::string& first, const Settings& of_first, const std::string& second,
                              Settings of_second, const std::string& in = "in",
                              const std::string& out = "out") const {
    const App writer = application(first, of_first);
    writer->SetParameterString("out", path("between.tif"));
    writer->ExecuteAndWriteOutput();
    of_second["ram"] = "1";
    of_second[out] = path("in_memory.tif");
    const App upstream = application(first, of_first), downstream = application(second, of_second);
    downstream->ConnectImage(in, upstream, "out");
    downstream->SetParameterOutputImagePixelType(out, otb::Wrapper::ImagePixelType_float);
    downstream->ExecuteAndWriteOutput();
    of_second[in] = path("between.tif");
    of_second[out] = path("by_file.tif");
    const App reader = application(second, of_second);
    reader->SetParameterOutputImagePixelType(out, otb::Wrapper::ImagePixelType_float);
    reader->ExecuteAndWriteOutput();

    const std::vector<float> by_file = read("by_file.tif");
    EXPECT_TRUE(same_bits(read("in_memory.tif"), by_file));
    EXPECT_NE(by_file[by_file.size() / 2 + 10], by_file[by_file.size() / 2 + 90]);  // not two blank images
  }

 private:
  static constexpr int kCols = 300, kRows = 420;

  void write(const std::string& name, std::vector<float>& values) const {
    const GdalErrors registered;
    const GDALDatasetUniquePtr file(GetGDALDriverManager()->GetDriverByName("GTiff")->Create(
        path(name).c_str(), kCols, kRows, 1, GDT_Float32, nullptr));
    std::array<double, 6> transform{500'000, 30, 0, 4'000'000, 0, -30};
    file->SetGeoTransform(transform.data());
    OGRSpatialReference utm;
    utm.importFromEPSG(32631);
    file->SetSpatialRef(&utm);
    file->GetRasterBand(1)->SetNoDataValue(0);
    ASSERT_EQ(file->RasterIO(GF_Write, 0, 0, kCols, kRows, values.data(), kCols, kRows, GDT_Float32, 1,
                             nullptr, 0, 0, 0, nullptr),
              CE_None);
  }

  // The EPSG code and the geotransform, then the pixels, with any no-data as −1.
  std::vector<float> read(const std::string& name) const {
    const auto file = open_dataset(path(name), GDAL_OF_RASTER);
    const int cols = file->GetRasterXSize(), rows = file->GetRasterYSize(), bands = file->GetRasterCount();
    std::vector<float> values(size_t(cols) * rows * bands);
    EXPECT_EQ(file->RasterIO(GF_Read, 0, 0, cols, rows, values.data(), cols, rows, GDT_Float32, bands,
                             nullptr, 0, 0, 0, nullptr),
              CE_None);
    std::ranges::replace_if(
        values, [](float value) { return std::isnan(value); }, -1);
    std::array<double, 6> transform{};
    file->GetGeoTransform(transform.data());
    values.insert(values.begin(), transform.begin(), transform.end());
    values.insert(values.begin(), std::stof(file->GetSpatialRef()->GetAuthorityCode(nullptr)));
    return values;
  }

  std::filesystem::path folder_ = std::filesystem::temp_directory_path() / text("nephos-chaining-", getpid());
};

TEST_F(Chaining, AClassMapFeedsTheStockRegularisation) {
  application("TrainPNN", {{"il", path("scene.tif")},
                           {"labels", path("labels.tif")},
                           {"features", "stats.stddev:r3"},
                           {"out", path("model.json")}})
      ->ExecuteAndWriteOutput();
  expect_same_either_way("ClassifyPNN", {{"in", path("scene.tif")}, {"model", path("model.json")}},
                         "ClassificationMapRegularization", {}, "io.in", "io.out");
}

TEST_F(Chaining, SteppedFeaturesFeedAStockApplication) {
  expect_same_either_way(
      "TextureFeatures",
      {{"in", path("scene.tif")}, {"features", "glcm.entropy pixel gldv.mean"}, {"step", "2"}}, "ExtractROI",
      {{"startx", "7"}, {"starty", "11"}, {"sizex", "120"}, {"sizey", "150"}});
}

TEST_F(Chaining, AStockApplicationFeedsTheFeaturesWithItsNoData) {
  expect_same_either_way(
      "ExtractROI",
      {{"in", path("scene.tif")}, {"startx", "7"}, {"starty", "11"}, {"sizex", "280"}, {"sizey", "400"}},
      "TextureFeatures", {{"radius", "4"}});
}

}  // namespace
}  // namespace nephos::test
