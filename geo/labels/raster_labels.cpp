#include "core/map_class.h"
#include "geo/labels/label_files.h"
#include "geo/scene/open_source.h"
#include "geo/scene/regridded.h"

namespace nephos {
namespace {

class RasterOverlay : public Overlay {
 public:
  RasterOverlay(const std::string& path, const Source& image)
      : labels_(on_grid_of(image, open_codes(path))) {}

  RunRows areas(const Rect& rect) override {
    labels_->read(rect, {1}, block_);
    RunRows rows{rect.y};
    block_.visit(1, [&](const auto view) {
      for (int y = rect.y; y < rect.bottom(); ++y, rows.end_row()) {
        for (int x = rect.x; x < rect.right(); ++x) {
          const size_t at = rect.index(x, y);
          if (view.stored[at] == 0 || std::isnan(view[at])) continue;
          const double value = view[at];
          if (value < 0 || value > kMaxClassCode || value != int32_t(value)) {
            fail("A class code must be a whole number from 0 to ", kMaxClassCode, ", but ", labels_->name,
                 " holds ", value);
          }
          rows.append({y, x, x + 1, int(value)});
        }
      }
    });
    return rows;
  }

 private:
  std::shared_ptr<Source> labels_;
  Block block_;
};

}  // namespace

RasterLabels::RasterLabels(const std::string& path, std::map<int, std::string>& names) {
  const auto source = open_codes(path);
  source->require_class_raster();
  files = source->files;
  names = source->class_names;
  names.erase(0);
}

std::unique_ptr<Overlay> RasterLabels::over(const Source& image) const {
  return std::make_unique<RasterOverlay>(name, image);
}

std::string RasterLabels::why_empty(const Source& image) const {
  return text(name, " is 0 or no-data wherever ", image.name, " is valid");
}

}  // namespace nephos
