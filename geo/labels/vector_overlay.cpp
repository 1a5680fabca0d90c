#include "geo/labels/vector_overlay.h"

#include <gdal_alg.h>

#include "geo/vector/to_pixels.h"

namespace nephos {
namespace {

// The pixels of a line or polygon, as runs of that code.
std::vector<Run> rasterise(OGRGeometry& geometry, const Rect& image, int code) {
  const GdalErrors errors;
  OGREnvelope box;
  geometry.getEnvelope(&box);
  const auto col = [&](double x) { return int(std::clamp(x, 0.0, double(image.cols))); };
  const auto row = [&](double y) { return int(std::clamp(y, 0.0, double(image.rows))); };
  const Rect around{col(box.MinX), row(box.MinY), col(box.MaxX + 1) - col(box.MinX),
                    row(box.MaxY + 1) - row(box.MinY)};
  std::vector<Run> runs;
  if (around.area() == 0) return runs;
  std::vector<float> burnt;
  for (const Rect& strip : around.tiles(around.cols, greater((1 << 20) / around.cols, 1))) {
    burnt.assign(strip.area(), 0);
    Georeference in_pixels;
    in_pixels.transform = {double(strip.x), 1, 0, double(strip.y), 0, 1};
    int band = 1;
    double value = 1;
    OGRGeometryH handle = OGRGeometry::ToHandle(&geometry);
    const CPLErr status =
        GDALRasterizeGeometries(memory_dataset(strip, in_pixels, burnt.data()).get(), 1, &band, 1, &handle,
                                nullptr, nullptr, &value, nullptr, nullptr, nullptr);
    errors.require(status == CE_None, "Cannot rasterise the labels");
    for (int y = strip.y; y < strip.bottom(); ++y) {
      const float *first = &burnt[strip.index(strip.x, y)], *last = first + strip.cols;
      for (const float *from = first, *to = first; (from = std::find(to, last, 1)) != last;) {
        to = std::find(from, last, 0);
        runs.push_back({y, strip.x + int(from - first), strip.x + int(to - first), code});
      }
    }
  }
  return runs;
}

class VectorOverlay : public Overlay {
 public:
  VectorOverlay(const std::vector<Shape>& shapes, const std::string& crs, const OGREnvelope& extent,
                const Source& image)
      : bounds_(image.bounds) {
    const ShapesToPixels to_pixels(image, crs, !image.georeference.known() && extent.MinY + extent.MaxY < 0);
    used.resize(shapes.size());
    for (size_t shape = 0; shape < shapes.size(); ++shape) {
      for (const auto& part : to_pixels(*shapes[shape].geometry)) add(*part, shape, shapes[shape].code);
    }
    for (std::vector<Claim>* claims : {&points, &areas_})
      std::ranges::stable_sort(*claims, {}, [](const Claim& claim) { return claim.run.y; });
  }

  bool paint(const Rect& rect, std::vector<int32_t>& codes) override {
    constexpr int32_t kContested = -2;
    if (in_rows(areas_, rect).empty()) return false;
    codes.assign(rect.area(), kUnlabelled);
    for (const auto& [run, shape] : in_rows(areas_, rect)) {
      for (int32_t& code : std::span(&codes[rect.index(run.x, run.y)], run.length()))
        code = code == kUnlabelled || code == run.code ? run.code : kContested;
    }
    contested += std::ranges::count(codes, kContested);
    std::ranges::replace(codes, kContested, kUnlabelled);
    return true;
  }

  void note_used(const Rect& rect, const std::vector<int32_t>& codes) override {
    for (const auto& [run, shape] : in_rows(areas_, rect)) {
      if (!used[shape])
        used[shape] =
            std::ranges::count(std::span(&codes[rect.index(run.x, run.y)], run.length()), run.code) > 0;
    }
  }

 private:
  void add(OGRGeometry& part, size_t shape, int code) {
    if (part.getDimension() == 0) {
      const double x = part.toPoint()->getX(), y = part.toPoint()->getY();
      if (x >= 0 && y >= 0 && x < bounds_.cols && y < bounds_.rows)
        points.push_back({{int(y), int(x), int(x) + 1, code}, shape});
      return;
    }
    const std::vector<Run> runs = rasterise(part, bounds_, code);
    for (const Run& run : runs) areas_.push_back({run, shape});
    if (!runs.empty() || part.getDimension() < 2) return;
    const GdalErrors quiet;
    const std::unique_ptr<OGRGeometry> inside(
        OGRGeometry::FromHandle(OGR_G_PointOnSurface(OGRGeometry::ToHandle(&part))));
    if (inside && !inside->IsEmpty()) add(*inside, shape, code);
  }

  Rect bounds_;
  std::vector<Claim> areas_;  // ascending in y
};

}  // namespace

std::unique_ptr<Overlay> vector_overlay(const std::vector<Shape>& shapes, const std::string& crs,
                                        const OGREnvelope& extent, const Source& image) {
  return std::make_unique<VectorOverlay>(shapes, crs, extent, image);
}

}  // namespace nephos
