#include <gdal_alg.h>

#include <numeric>

#include "core/model/model.h"
#include "geo/labels/label_files.h"
#include "geo/place/placement.h"
#include "geo/scene/open_source.h"

namespace nephos {
namespace {

// From an image's pixels to those of its labels. GDAL's own transformer would lay a polynomial through a
// swath's control points.
class ToLabels {
 public:
  ToLabels(const Source& image, const Source& labels)
      : transfer_(Placement(image), Placement(labels)),
        piecewise_(GDALCreateApproxTransformer(exactly, this, 0.125), GDALDestroyApproxTransformer) {}
  ToLabels(const ToLabels&) = delete;

  // For the middles of a row of pixels; NaN where one has no place.
  void append(const Rect& row, std::vector<Point>& pixels) const {
    std::vector<double> x(row.cols), y(row.cols, row.y + 0.5), z(row.cols);
    std::vector<int> placed(row.cols);
    std::iota(x.begin(), x.end(), row.x + 0.5);
    GDALApproxTransform(piecewise_.get(), TRUE, row.cols, x.data(), y.data(), z.data(), placed.data());
    for (int i = 0; i < row.cols; ++i) pixels.push_back(placed[i] ? Point{x[i], y[i]} : Point{NAN, NAN});
  }

 private:
  static int exactly(void* self, int /*inverse*/, int count, double* x, double* y, double* /*z*/,
                     int* placed) {
    const auto& to = *static_cast<const ToLabels*>(self);
    for (int i = 0; i < count; ++i) {
      const Point pixel = to.transfer_({x[i], y[i]});
      x[i] = pixel.x, y[i] = pixel.y, placed[i] = !std::isnan(pixel.x);
    }
    return TRUE;
  }

  PixelTransfer transfer_;
  std::shared_ptr<void> piecewise_;
};

class RasterOverlay : public Overlay {
 public:
  RasterOverlay(const std::string& path, const Source& image) : labels_(open_codes(path)) {
    const Georeference& own = labels_->georeference;
    if (labels_->bounds == image.bounds && own.agrees_with(image.georeference, image.bounds)) return;
    if (!own.known() || !image.georeference.known()) {
      fail("The labels ", path, " are ", labels_->bounds.cols, "x", labels_->bounds.rows, " pixels and ",
           image.name, " is ", image.bounds.cols, "x", image.bounds.rows,
           ", and only with a georeference could one be laid over the other");
    }
    to_labels_.emplace(image, *labels_);
  }

  bool paint(const Rect& rect, std::vector<int32_t>& codes) override {
    to_labels_ ? resample(rect) : labels_->read(rect, {1}, block_);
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
  void resample(const Rect& rect) {
    block_.rect = rect;
    auto& values = block_.bands[1].stored.emplace<std::vector<double>>(rect.area());
    std::vector<Point> pixels;
    // A stretch counts as straight if its middle is in line, as that of a swath's whole row is by symmetry.
    for (const Rect& row : rect.tiles(1000, 1)) to_labels_->append(row, pixels);
    const auto is_labelled = [bounds = labels_->bounds](Point pixel) {
      return pixel.x >= 0 && pixel.y >= 0 && pixel.x < bounds.cols && pixel.y < bounds.rows;
    };
    // In small tiles, so that fine or slanted labels are read little by little.
    Block window;
    for (const Rect& tile : rect.tiles(64, 64)) {
      std::vector<size_t> inside;
      OGREnvelope box;
      for (int y = tile.y; y < tile.bottom(); ++y) {
        for (size_t at = rect.index(tile.x, y), end = at + tile.cols; at < end; ++at) {
          if (is_labelled(pixels[at]))
            inside.push_back(at), box.Merge(std::floor(pixels[at].x), std::floor(pixels[at].y));
        }
      }
      if (inside.empty()) continue;
      labels_->read(
          {int(box.MinX), int(box.MinY), int(box.MaxX - box.MinX) + 1, int(box.MaxY - box.MinY) + 1}, {1},
          window);
      window.visit(1, [&](const auto view) {
        for (const size_t at : inside) values[at] = view(int(pixels[at].x), int(pixels[at].y));
      });
    }
  }

  std::shared_ptr<Source> labels_;
  std::optional<ToLabels> to_labels_;  // none if the pixels already coincide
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
