#include <ogrsf_frmts.h>

#include "geo/labels/label_files.h"
#include "geo/labels/vector_overlay.h"
#include "geo/names.h"
#include "geo/place/crs.h"
#include "geo/vector/layers.h"

namespace nephos {

VectorLabels::VectorLabels(GDALDataset& dataset, const std::string& field, const std::string& layer_name,
                           const Log& log) {
  const GdalErrors errors;
  name = dataset.GetDescription();
  files = files_of(dataset);
  size_t incomplete = 0;
  for (OGRLayer* layer : choose_layers(dataset, layer_name, field)) {
    const int column = field_index(*layer, field, name);
    crs_ = crs_of(dataset, *layer);
    for (const auto& feature : *layer) {
      const std::string value = trimmed(feature->GetFieldAsString(column));
      std::unique_ptr<OGRGeometry> geometry(feature->StealGeometry());
      if (!geometry || geometry->IsEmpty() || value.empty()) {
        ++incomplete;
        continue;
      }
      require_utf8(value, name);
      if (geometry->hasCurveGeometry()) geometry.reset(geometry->getLinearGeometry());
      geometry->closeRings();
      OGREnvelope envelope;
      geometry->getEnvelope(&envelope);
      extent_.Merge(envelope);
      shapes.push_back({std::move(geometry), value});
    }
  }
  errors.require(!errors.failed(), "Cannot read ", name);
  if (shapes.empty()) fail(name, " has no feature with both a geometry and a value in '", field, "'");
  if (incomplete > 0)
    log.warning(text(name, ": ", incomplete, " features without a geometry or a class are left out"));
}

// GeoJSON is in degrees by default, and so may be labels that were drawn on the pixels. Those spread over the
// image, as real degrees would not.
void VectorLabels::require_pixel_coordinates(const Source& image) const {
  const bool could_be_degrees = surface_of(crs_).geographic() &&
                                greater(-extent_.MinX, extent_.MaxX) <= 360 &&
                                greater(-extent_.MinY, extent_.MaxY) <= 90;
  const bool spread = extent_.MinX >= 0 && 2 * (extent_.MaxX - extent_.MinX) > image.bounds.cols;
  if (could_be_degrees && !spread) {
    fail(name, " is in degrees, but ", image.name,
         " has no georeference: give the image its place or, if the labels are in pixels, save them without "
         "a CRS");
  }
}

std::unique_ptr<Overlay> VectorLabels::over(const Source& image) const {
  if (!image.georeference.known()) require_pixel_coordinates(image);
  return vector_overlay(shapes, crs_, extent_, image);
}

std::string VectorLabels::why_empty(const Source& image) const {
  const std::string where = text(name, " spans x ", extent_.MinX, " to ", extent_.MaxX, " and y ",
                                 extent_.MinY, " to ", extent_.MaxY);
  if (!image.georeference.known())
    return text(where, ", but ", image.name, " has no georeference, so those count as pixels");
  if (crs_.empty())
    return text(where, " and has no CRS, so it was taken to have that of ", image.name,
                ": give it its own (a .prj file)");
  return text(where, ", which is outside ", image.name, " or on none of its valid pixels");
}

}  // namespace nephos
