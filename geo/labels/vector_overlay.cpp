#include "geo/labels/vector_overlay.h"

#include <gdal_alg.h>

#include "geo/place/pixel_mapping.h"

namespace nephos {
namespace {

// Moves a geometry's vertices into pixel coordinates.
class ToPixels : public OGRDefaultGeometryVisitor {
 public:
  ToPixels(const PixelMapping& mapping, bool flip) : mapping_(mapping), flip_(flip) {}
  using OGRDefaultGeometryVisitor::visit;
  void visit(OGRPoint* point) override {
    const Point pixel = mapping_.to_pixel({point->getX(), flip_ ? -point->getY() : point->getY()});
    placed &= !std::isnan(pixel.x);
    point->setX(pixel.x);
    point->setY(pixel.y);
  }
  bool placed = true;

 private:
  const PixelMapping& mapping_;
  bool flip_;
};

class VectorOverlay : public Overlay {
 public:
  VectorOverlay(const std::vector<Shape>& shapes, const std::string& crs, const OGREnvelope& extent,
                const Source& image)
      : bounds_(image.bounds) {
    const GdalErrors quiet;  // a vertex that cannot be placed only leaves its shape out
    const PixelMapping mapping(image, crs);
    // QGIS shows an image that has no georeference below the x axis.
    const bool flip = !image.georeference.known() && extent.MinY + extent.MaxY < 0;
    for (const Shape& shape : shapes) {
      std::unique_ptr<OGRGeometry> geometry(shape.geometry->clone());
      OGREnvelope envelope;
      geometry->getEnvelope(&envelope);
      // Straight edges bend in another CRS.
      const double size = envelope.MaxX - envelope.MinX + envelope.MaxY - envelope.MinY;
      if (size > 0 && std::isfinite(size)) geometry->segmentize(size / 32);
      ToPixels to_pixels(mapping, flip);
      geometry->accept(&to_pixels);
      to_pixels.placed ? add(*geometry, shape.code) : void(++unplaced);
    }
    std::ranges::stable_sort(areas_, {}, &Area::code);
  }

  // Painted by ascending and by descending code, a pixel comes out the same only if one class claims it.
  bool paint(const Rect& rect, std::vector<int32_t>& codes) override {
    std::vector<OGRGeometryH> geometries;
    std::vector<double> values;
    for (const Area& area : areas_) {
      if (area.envelope.MaxY < rect.y || area.envelope.MinY > rect.bottom()) continue;
      geometries.push_back(OGRGeometry::ToHandle(area.geometry.get()));
      values.push_back(area.code);
    }
    if (geometries.empty()) return false;
    burn(rect, geometries, values, highest_);
    std::ranges::reverse(geometries);
    std::ranges::reverse(values);
    burn(rect, geometries, values, lowest_);
    codes.resize(rect.area());
    for (size_t at = 0; at < codes.size(); ++at) {
      codes[at] = highest_[at] == lowest_[at] ? int32_t(lowest_[at]) : kUnlabelled;
      contested += highest_[at] != lowest_[at];
    }
    return true;
  }

 private:
  struct Area {
    std::unique_ptr<OGRGeometry> geometry;
    OGREnvelope envelope;
    int code;
  };

  void add(const OGRGeometry& geometry, int code) {
    if (geometry.IsEmpty()) return;
    if (OGR_GT_IsSubClassOf(geometry.getGeometryType(), wkbGeometryCollection)) {
      for (const OGRGeometry* part : *geometry.toGeometryCollection()) add(*part, code);
      return;
    }
    OGREnvelope at;
    geometry.getEnvelope(&at);
    if (!(at.MaxX >= 0 && at.MinX < bounds_.cols && at.MaxY >= 0 && at.MinY < bounds_.rows)) return;
    if (geometry.getDimension() == 0)
      return points.push_back({int(at.MinY), int(at.MinX), int(at.MinX) + 1, code});
    areas_.push_back({std::unique_ptr<OGRGeometry>(geometry.clone()), at, code});
  }

  static void burn(const Rect& rect, std::vector<OGRGeometryH>& geometries, std::vector<double>& values,
                   std::vector<float>& codes) {
    const GdalErrors errors;
    codes.assign(rect.area(), kUnlabelled);
    Georeference in_pixels;
    in_pixels.transform = {double(rect.x), 1, 0, double(rect.y), 0, 1};
    const auto canvas = memory_dataset(rect, in_pixels, codes.data());
    int band = 1;
    const CPLErr status =
        GDALRasterizeGeometries(canvas.get(), 1, &band, int(geometries.size()), geometries.data(), nullptr,
                                nullptr, values.data(), nullptr, nullptr, nullptr);
    errors.require(status == CE_None, "Cannot rasterise the labels");
  }

  Rect bounds_;
  std::vector<Area> areas_;  // in pixel coordinates, by ascending code
  std::vector<float> highest_, lowest_;
};

}  // namespace

std::unique_ptr<Overlay> vector_overlay(const std::vector<Shape>& shapes, const std::string& crs,
                                        const OGREnvelope& extent, const Source& image) {
  return std::make_unique<VectorOverlay>(shapes, crs, extent, image);
}

}  // namespace nephos
