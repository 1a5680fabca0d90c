#include "pipeline/training/patches.h"

#include "geo/gdal_support.h"

namespace nephos {
namespace {

std::string base64_png(std::vector<uint8_t>& planes, int side, int bands) {
  const GdalErrors errors;
  GDALDriverManager& drivers = *GetGDALDriverManager();
  const GDALDatasetUniquePtr picture(
      drivers.GetDriverByName("MEM")->Create("", side, side, bands, GDT_Byte, nullptr));
  const CPLErr status = picture->RasterIO(GF_Write, 0, 0, side, side, planes.data(), side, side, GDT_Byte,
                                          bands, nullptr, 0, 0, 0, nullptr);
  const std::string path = text("/vsimem/nephos-", picture.get(), ".png");
  GDALClose(drivers.GetDriverByName("PNG")->CreateCopy(path.c_str(), picture.get(), false, nullptr, nullptr,
                                                       nullptr));
  vsi_l_offset size = 0;
  const std::unique_ptr<GByte, decltype(&VSIFree)> file(VSIGetMemFileBuffer(path.c_str(), &size, true),
                                                        VSIFree);
  errors.require(status == CE_None && file, "Cannot draw the report's pictures");
  const std::unique_ptr<char, decltype(&VSIFree)> encoded(CPLBase64Encode(int(size), file.get()), VSIFree);
  return encoded.get();
}

}  // namespace

void add_patches(Report& report, const Scenes& scenes, const std::map<int, Range>& ranges) {
  constexpr int kLargestSide = 96;
  const Model& model = report.training.model;
  const int radius = greater(greater(model.recipe.reach().x, model.recipe.reach().y), 15);
  const int step = divide_up(2 * radius + 1, kLargestSide), side = divide_up(2 * radius + 1, step);
  const bool in_colour =
      scenes.input().bands == 3 && ranges.contains(1) && ranges.contains(2) && ranges.contains(3);
  const std::vector<int> bands = in_colour ? std::vector{1, 2, 3} : std::vector{model.recipe.bands().front()};

  std::vector<Sample> shown;
  size_t first = 0;
  for (size_t c = 0; c < model.classes.size(); ++c) {
    for (const int i : thinned(first_numbers(model.pnn().pattern_count(c)), 6))
      shown.push_back(report.training.patterns[first + i]);
    first += model.pnn().pattern_count(c);
  }
  // In reading order, since a JPEG can only be read from the top.
  std::ranges::stable_sort(shown, {}, [](const Sample& sample) { return std::pair(sample.image, sample.y); });
  std::shared_ptr<Source> source;
  Block block;
  for (size_t i = 0; i < shown.size(); ++i) {
    if (i == 0 || shown[i].image != shown[i - 1].image) source = scenes.open(shown[i].image);
    const Rect window = Rect{shown[i].x, shown[i].y, 1, 1}.padded({radius, radius});
    source->read(window, bands, block);
    std::vector<uint8_t> planes;
    for (const int band : bands) {
      block.visit(band, [&](const auto view) {
        for (int at = 0; at < side * side; ++at) {
          const double value = view(window.x + at % side * step, window.y + at / side * step);
          planes.push_back(uint8_t(greater(quantise(value, ranges.at(band), 256), Level{0})));
        }
      });
    }
    report.facts[shown[i].code].patches.push_back(base64_png(planes, side, int(bands.size())));
  }
}

}  // namespace nephos
