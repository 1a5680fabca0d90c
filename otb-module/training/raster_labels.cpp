#include <gdalwarper.h>

#include "core/pnn/model.h"
#include "otb-module/training/label_files.h"

namespace nephos {
namespace {

class RasterOverlay : public Overlay {
 public:
  RasterOverlay(const std::string& path, const Source& image)
      : labels_(open_source(path)), image_(image.georeference) {
    const Georeference& own = labels_->georeference;
    if (labels_->bounds == image.bounds && own.agrees_with(image_, image.bounds)) return;
    if (!own.known() || !image_.known()) {
      fail("The labels ", path, " are ", labels_->bounds.cols, "x", labels_->bounds.rows, " pixels and ",
           image.name, " is ", image.bounds.cols, "x", image.bounds.rows,
           ", and only with a georeference could one be laid over the other");
    }
    to_warp_ = open_dataset(path, GDAL_OF_RASTER);
  }

  bool paint(const Rect& rect, std::vector<int32_t>& codes) override {
    to_warp_ ? warp(rect) : labels_->read(rect, {1}, block_);
    codes.assign(rect.area(), kUnlabelled);
    bool any = false;
    block_.visit(1, [&](const auto view) {
      for (size_t at = 0; at < codes.size(); ++at) {
        if (view.stored[at] == 0 || std::isnan(view[at])) continue;
        const double value = view[at];
        if (value < 0 || value > kMaxClassCode || value != int32_t(value)) {
          fail("A class code must be a whole number from 0 to ", kMaxClassCode, ", but ", labels_->name,
               " holds ", value);
        }
        codes[at] = int32_t(value);
        any = true;
      }
    });
    return any;
  }

 private:
  void warp(const Rect& rect) {
    const GdalErrors errors;
    block_.rect = rect;
    auto& values = block_.bands[1].stored.emplace<std::vector<float>>(rect.area());
    const auto strip = memory_dataset(rect, image_.sampled(Grid::of(rect)), values.data());
    const CPLErr status = GDALReprojectImage(to_warp_.get(), nullptr, strip.get(), nullptr,
                                             GRA_NearestNeighbour, 0, 0.125, nullptr, nullptr, nullptr);
    errors.require(status == CE_None, "Cannot lay ", labels_->name, " over the image");
  }

  std::shared_ptr<Source> labels_;
  Georeference image_;
  GDALDatasetUniquePtr to_warp_;  // null if the pixels already coincide
  Block block_;
};

}  // namespace

RasterLabels::RasterLabels(GDALDataset& dataset, std::map<int, std::string>& names)
    : name_(dataset.GetDescription()) {
  if (dataset.GetRasterCount() != 1)
    fail("A class raster has one band, but ", name_, " has ", dataset.GetRasterCount());
  const auto source = open_source(name_);
  for (const auto& [code, name] : source->class_names) {
    if (code == 0) continue;
    const std::string& known = names.try_emplace(code, name).first->second;
    if (known != name)
      fail("Code ", code, " is '", name, "' in ", name_, ", but '", known, "' in other labels");
  }
}

std::unique_ptr<Overlay> RasterLabels::over(const Source& image) const {
  return std::make_unique<RasterOverlay>(name_, image);
}

std::string RasterLabels::why_empty(const Source& image) const {
  return text(name_, " is 0 or no-data wherever ", image.name, " is valid");
}

}  // namespace nephos
