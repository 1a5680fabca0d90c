#include "geo/vector/shapes.h"

#include <gdal_alg.h>

#include "core/regions/scanline.h"
#include "geo/gdal_support.h"
#include "geo/names.h"
#include "geo/vector/layers.h"

namespace nephos {
namespace {

std::vector<Run> pixels_of_line(OGRGeometry& line, const Rect& image, int code) {
  const GdalErrors errors;
  const OGREnvelope box = envelope_of(line);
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
    OGRGeometryH handle = OGRGeometry::ToHandle(&line);
    const CPLErr status =
        GDALRasterizeGeometries(memory_dataset(strip, in_pixels, burnt.data()).get(), 1, &band, 1, &handle,
                                nullptr, nullptr, &value, nullptr, nullptr, nullptr);
    errors.require(status == CE_None, "Cannot rasterise a line");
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

}  // namespace

Shapes::Shapes(GDALDataset& dataset, const std::string& layer_name, const std::vector<std::string>& fields)
    : name(dataset.GetDescription()), files(files_of(dataset)) {
  const GdalErrors errors;
  const std::vector<OGRLayer*> layers = choose_layers(dataset, layer_name, fields.front());
  for (OGRLayer* layer : layers) {
    std::vector<int> columns;
    for (const std::string& field : fields)
      columns.push_back(layer->GetLayerDefn()->GetFieldIndex(field.c_str()));
    if (!fields.front().empty())
      first_type = layer->GetLayerDefn()->GetFieldDefn(field_index(*layer, fields.front(), name))->GetType();
    crs_ = crs_of(dataset, *layer);
    for (const auto& row : *layer) {
      // The ids start again in each folder of a KML file.
      auto& [id, geometry, values] =
          features.emplace_back(Feature{layers.size() > 1 ? std::ssize(features) + 1 : row->GetFID(),
                                        std::unique_ptr<OGRGeometry>(row->StealGeometry()),
                                        {}});
      for (const int column : columns)
        values.push_back(column < 0 ? "" : trimmed(row->GetFieldAsString(column)));
      if (geometry && geometry->IsEmpty()) geometry.reset();
      if (!geometry) continue;
      require_utf8(values.front(), name);
      if (geometry->hasCurveGeometry()) geometry.reset(geometry->getLinearGeometry());
      geometry->closeRings();
      extent_.Merge(envelope_of(*geometry));
    }
  }
  errors.require(!errors.failed(), "Cannot read ", name);
}

ShapesToPixels Shapes::over(const Source& image, double margin) const {
  // Over an image without a CRS, a format's default one means nothing.
  if (image.georeference.known())
    return {image, image.georeference.ground_crs().empty() ? "" : crs_, false, margin};
  // GeoJSON is in degrees by default, and so may be shapes that were drawn on the pixels. Those spread over
  // the image, as real degrees would not.
  const bool could_be_degrees = surface_of(crs_).geographic() &&
                                greater(-extent_.MinX, extent_.MaxX) <= 360 &&
                                greater(-extent_.MinY, extent_.MaxY) <= 90;
  const bool spread = extent_.MinX >= 0 && 2 * (extent_.MaxX - extent_.MinX) > image.bounds.cols;
  if (could_be_degrees && !spread) {
    fail(name, " is in degrees, but ", image.name,
         " has no georeference: give the image its place or, if the shapes are in pixels, save them without "
         "a CRS");
  }
  return {image, crs_, extent_.MinY + extent_.MaxY < 0, margin};
}

std::string Shapes::why_outside(const Source& image) const {
  const std::string where = text(name, " spans x ", extent_.MinX, " to ", extent_.MaxX, " and y ",
                                 extent_.MinY, " to ", extent_.MaxY);
  if (!image.georeference.known())
    return text(where, ", but ", image.name, " has no georeference, so those count as pixels");
  if (crs_.empty())
    return text(where, " and has no CRS, so it was taken to have that of ", image.name,
                ": give it its own (a .prj file)");
  return text(where, ", which is outside ", image.name, " or on none of its valid pixels");
}

std::vector<Run> pixels_of(OGRGeometry& part, const Rect& image, int code) {
  if (part.getDimension() == 0) {
    const double x = part.toPoint()->getX(), y = part.toPoint()->getY();
    if (!(x >= 0 && y >= 0 && x < image.cols && y < image.rows)) return {};
    return {{int(y), int(x), int(x) + 1, code}};
  }
  if (!OGR_GT_IsSubClassOf(part.getGeometryType(), wkbPolygon)) return pixels_of_line(part, image, code);
  PointGroups rings;
  for (const OGRLinearRing* ring : *part.toPolygon()) {
    for (int i = 0; i < ring->getNumPoints(); ++i) rings.points.push_back({ring->getX(i), ring->getY(i)});
    rings.end_group();
  }
  return fill_polygon(rings, image, code);
}

std::vector<Run> pixel_inside(OGRGeometry& polygon, const Rect& image, int code) {
  const GdalErrors quiet;
  const std::unique_ptr<OGRGeometry> inside(
      OGRGeometry::FromHandle(OGR_G_PointOnSurface(OGRGeometry::ToHandle(&polygon))));
  return inside && !inside->IsEmpty() ? pixels_of(*inside, image, code) : std::vector<Run>();
}

}  // namespace nephos
