#include <ogrsf_frmts.h>

#include "geo/labels/label_files.h"
#include "geo/labels/vector_overlay.h"
#include "geo/vector/layers.h"

namespace nephos {

VectorLabels::VectorLabels(GDALDataset& dataset, const std::string& field, const std::string& layer_name,
                           const Log& log)
    : name_(dataset.GetDescription()) {
  const GdalErrors errors;
  OGRLayer& layer = choose_layer(dataset, layer_name, field);
  const int column = field_index(layer, field, name_);
  crs_ = crs_of(dataset, layer);
  size_t incomplete = 0;
  for (const auto& feature : layer) {
    CPLString value(feature->GetFieldAsString(column));
    std::unique_ptr<OGRGeometry> geometry(feature->StealGeometry());
    if (!geometry || geometry->IsEmpty() || value.Trim().empty()) {
      ++incomplete;
      continue;
    }
    require_utf8(value, name_);
    if (geometry->hasCurveGeometry()) geometry.reset(geometry->getLinearGeometry());
    geometry->closeRings();
    OGREnvelope envelope;
    geometry->getEnvelope(&envelope);
    extent_.Merge(envelope);
    shapes.push_back({std::move(geometry), value});
  }
  errors.require(!errors.failed(), "Cannot read ", name_);
  if (shapes.empty()) fail(name_, " has no feature with both a geometry and a value in '", field, "'");
  if (incomplete > 0)
    log.warning(text(name_, ": ", incomplete, " features without a geometry or a class are left out"));
}

std::unique_ptr<Overlay> VectorLabels::over(const Source& image) const {
  return vector_overlay(shapes, crs_, extent_, image);
}

std::string VectorLabels::why_empty(const Source& image) const {
  const std::string where = text(name_, " spans x ", extent_.MinX, " to ", extent_.MaxX, " and y ",
                                 extent_.MinY, " to ", extent_.MaxY);
  if (!image.georeference.known())
    return text(where, ", but ", image.name, " has no georeference, so those count as pixels");
  if (crs_.empty())
    return text(where, " and has no CRS, so it was taken to have that of ", image.name,
                ": give it its own (a .prj file)");
  return text(where, ", which is outside ", image.name, " or covers the centre of no valid pixel");
}

}  // namespace nephos
