#include <gdalwarper.h>

#include "core/pnn/model.h"
#include "otb-module/training/label_files.h"

namespace nephos {
namespace {

bool same_crs(const std::string& a, const std::string& b) {
  if (a.empty() || b.empty() || a == b) return true;
  const OGRSpatialReference first(a.c_str()), second(b.c_str());
  return first.IsSame(&second);
}

class RasterOverlay : public Overlay {
 public:
  RasterOverlay(const std::string& path, const Source& image)
      : labels_(open_source(path)), image_(image.georeference) {
    const Georeference& own = labels_->georeference;
    if (labels_->bounds == image.bounds && own.agrees_with(image_, image.bounds) &&
        same_crs(own.crs, image_.crs))
      return;
    if (!own.known() || !image_.known()) {
      fail("The labels ", path, " are ", labels_->bounds.cols, "x", labels_->bounds.rows, " pixels and ",
           image.name, " is ", image.bounds.cols, "x", image.bounds.rows,
           ", and only with a georeference could one be laid over the other");
    }
    to_warp_ = open_dataset(path, GDAL_OF_RASTER);
  }

  bool paint(const Rect& rect, std::vector<int32_t>& codes) override {
    codes.assign(rect.area(), 0);
    to_warp_ ? warp(rect, codes) : read(rect, codes);
    bool any = false;
    for (int32_t& code : codes) {
      if (code < 0 || code > kMaxClassCode) refuse(code);
      any |= code != 0;
      code = code == 0 ? kUnlabelled : code;
    }
    return any;
  }

 private:
  [[noreturn]] void refuse(double value) const {
    fail("A class code must be a whole number from 0 to ", kMaxClassCode, ", but ", labels_->name, " holds ",
         value);
  }

  void read(const Rect& rect, std::vector<int32_t>& codes) {
    labels_->read(rect, {1}, block_);
    block_.visit(1, [&](const auto view) {
      for (size_t at = 0; at < codes.size(); ++at) {
        if (view.stored[at] == 0) continue;
        const double value = view[at];
        if (std::isnan(value)) continue;
        if (std::abs(value) > INT32_MAX || value != int32_t(value)) refuse(value);
        codes[at] = int32_t(value);
      }
    });
  }

  void warp(const Rect& rect, std::vector<int32_t>& codes) const {
    const GdalErrors errors;
    const auto strip = memory_dataset(rect, image_.sampled(Grid::of(rect)), codes.data());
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
  const char* const* categories = dataset.GetRasterBand(1)->GetCategoryNames();
  for (int code = 0; categories && categories[code]; ++code) {
    if (code > 0 && *categories[code]) names[code] = categories[code];
  }
}

std::unique_ptr<Overlay> RasterLabels::over(const Source& image) const {
  return std::make_unique<RasterOverlay>(name_, image);
}

std::string RasterLabels::why_empty(const Source& image) const {
  return text(name_, " is 0 or no-data wherever ", image.name, " is valid");
}

}  // namespace nephos
