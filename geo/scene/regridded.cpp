#include "geo/scene/regridded.h"

#include <gdal_alg.h>

#include <numeric>

#include "core/text.h"
#include "geo/place/placement.h"

namespace nephos {
namespace {

// From the pixels of one image to those of another. GDAL's own transformer would lay a polynomial through a
// swath's control points.
class RowTransfer {
 public:
  RowTransfer(const Source& from, const Source& to)
      : transfer_(Placement(from), Placement(to)),
        piecewise_(GDALCreateApproxTransformer(exactly, this, 0.125), GDALDestroyApproxTransformer) {}
  RowTransfer(const RowTransfer&) = delete;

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
    const auto& to = *static_cast<const RowTransfer*>(self);
    for (int i = 0; i < count; ++i) {
      const Point pixel = to.transfer_({x[i], y[i]});
      x[i] = pixel.x, y[i] = pixel.y, placed[i] = !std::isnan(pixel.x);
    }
    return TRUE;
  }

  PixelTransfer transfer_;
  std::shared_ptr<void> piecewise_;
};

class Regridded : public Source {
 public:
  Regridded(const Source& grid, std::shared_ptr<Source> classes)
      : classes_(std::move(classes)), transfer_(grid, *classes_) {
    bounds = grid.bounds, georeference = grid.georeference;
    name = classes_->name, files = classes_->files, class_names = classes_->class_names;
    bands.resize(1);
    declares_fill_ = true;
  }

 private:
  size_t bytes_of(const std::vector<int>& /*numbers*/) const override {
    return sizeof(double) + sizeof(Point);
  }

  void read_bands(const std::vector<int>& /*numbers*/, Block& block) override {
    const Rect rect = block.rect;
    auto& values = block.bands[1].stored.emplace<std::vector<double>>(rect.area(), NAN);
    std::vector<Point> pixels;
    // A stretch counts as straight if its middle is in line, as that of a swath's whole row is by symmetry.
    for (const Rect& row : rect.tiles(1000, 1)) transfer_.append(row, pixels);
    const auto is_inside = [own = classes_->bounds](Point pixel) {
      return pixel.x >= 0 && pixel.y >= 0 && pixel.x < own.cols && pixel.y < own.rows;
    };
    // In small tiles, so that a fine or slanted raster is read little by little.
    Block window;
    for (const Rect& tile : rect.tiles(64, 64)) {
      std::vector<size_t> inside;
      OGREnvelope box;
      for (int y = tile.y; y < tile.bottom(); ++y) {
        for (size_t at = rect.index(tile.x, y), end = at + tile.cols; at < end; ++at) {
          if (is_inside(pixels[at]))
            inside.push_back(at), box.Merge(std::floor(pixels[at].x), std::floor(pixels[at].y));
        }
      }
      if (inside.empty()) continue;
      classes_->read(
          {int(box.MinX), int(box.MinY), int(box.MaxX - box.MinX) + 1, int(box.MaxY - box.MinY) + 1}, {1},
          window);
      window.visit(1, [&](const auto view) {
        for (const size_t at : inside) values[at] = view(int(pixels[at].x), int(pixels[at].y));
      });
    }
  }

  std::shared_ptr<Source> classes_;
  RowTransfer transfer_;
};

}  // namespace

bool same_grid(const Source& a, const Source& b) {
  return a.bounds == b.bounds && a.georeference.agrees_with(b.georeference, a.bounds);
}

std::shared_ptr<Source> on_grid_of(const Source& grid, std::shared_ptr<Source> classes) {
  if (same_grid(*classes, grid)) return classes;
  if (!classes->georeference.known() || !grid.georeference.known()) {
    fail(classes->name, " is ", classes->bounds.cols, "x", classes->bounds.rows, " pixels and ", grid.name,
         " is ", grid.bounds.cols, "x", grid.bounds.rows,
         ", and only with a georeference could one be laid over the other");
  }
  return std::make_shared<Regridded>(grid, std::move(classes));
}

}  // namespace nephos
