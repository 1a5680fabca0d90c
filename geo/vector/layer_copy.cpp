#include "geo/vector/layer_copy.h"

#include <set>

#include <ogr_p.h>

#include "geo/gdal_support.h"
#include "geo/vector/layers.h"

namespace nephos {
namespace {

// Lists and times of day become text, since a GeoPackage has no such types.
VectorFile::Column column_like(const OGRFieldDefn& field) {
  const OGRFieldType type = field.GetType();
  if (!std::set{OFTInteger, OFTInteger64, OFTReal, OFTDate, OFTDateTime, OFTBinary}.contains(type))
    return {field.GetNameRef(), OFTString};
  return {field.GetNameRef(), type, field.GetSubType()};
}

FieldValue value_of(const OGRFeature& feature, int field) {
  if (field < 0 || !feature.IsFieldSetAndNotNull(field)) return {};
  const OGRFieldType type = feature.GetFieldDefnRef(field)->GetType();
  if (type == OFTInteger || type == OFTInteger64) return int64_t{feature.GetFieldAsInteger64(field)};
  if (type == OFTReal) return feature.GetFieldAsDouble(field);
  if (int size = 0; type == OFTBinary) {
    const uint8_t* const bytes = feature.GetFieldAsBinary(field, &size);
    return std::vector(bytes, bytes + size);
  }
  if (type != OFTDate && type != OFTDateTime) return feature.GetFieldAsString(field);
  const std::unique_ptr<char, decltype(&VSIFree)> iso(OGRGetXMLDateTime(feature.GetRawFieldRef(field)),
                                                      VSIFree);
  return std::string(iso.get()).substr(0, type == OFTDate ? 10 : std::string::npos);
}

// A shapefile's layer of polygons may hold multipolygons, and a GeoPackage's may not.
OGRwkbGeometryType common_type(OGRLayer& layer, const Shapes& shapes) {
  std::set<OGRwkbGeometryType> types;
  for (const Shapes::Feature& feature : shapes.features) {
    if (feature.geometry) types.insert(feature.geometry->getGeometryType());
  }
  if (types.empty() || OGR_GT_IsNonLinear(layer.GetGeomType())) return layer.GetGeomType();
  if (types.size() == 2 && types.contains(OGR_GT_GetCollection(*types.begin()))) return *types.rbegin();
  return types.size() == 1 ? *types.begin() : wkbUnknown;
}

}  // namespace

LayerCopy::LayerCopy(GDALDataset& dataset, const std::string& layer, const Shapes& shapes,
                     const std::string& path, const std::vector<VectorFile::Column>& added)
    : layers_(choose_layers(dataset, layer, "")),
      shapes_(shapes),
      is_spatial_(!is_spreadsheet(path)),
      with_ids_(!is_spatial_ && layers_.front()->FindFieldIndex("fid", true) < 0) {
  OGRLayer& first = *layers_.front();
  for (int i = 0; i < first.GetLayerDefn()->GetFieldCount(); ++i) {
    const VectorFile::Column column = column_like(*first.GetLayerDefn()->GetFieldDefn(i));
    if (std::ranges::none_of(added,
                             [&](const auto& each) { return EQUAL(each.name.c_str(), column.name.c_str()); }))
      kept_.push_back(column);
  }
  std::vector<VectorFile::Column> columns = kept_;
  if (with_ids_) columns.insert(columns.begin(), {"fid", OFTInteger64});
  columns.insert(columns.end(), added.begin(), added.end());
  file_.emplace(path, is_spatial_ ? crs_of(dataset, first) : "", std::vector<std::string>{"zones"},
                is_spatial_ ? common_type(first, shapes) : wkbNone, columns);
}

VectorFile& LayerCopy::write(const std::function<void(size_t, std::vector<FieldValue>&)>& add) {
  std::vector<FieldValue> values;
  std::vector<uint8_t> bytes;
  const OGRwkbGeometryType type = common_type(*layers_.front(), shapes_);
  size_t index = 0;
  for (OGRLayer* layer : layers_) {
    std::vector<int> fields;
    for (const VectorFile::Column& column : kept_)
      fields.push_back(layer->FindFieldIndex(column.name.c_str(), true));
    for (const auto& feature : *layer) {
      const int64_t id = shapes_.features.at(index).id;
      values.assign(with_ids_ ? 1 : 0, id);
      for (const int field : fields) values.push_back(value_of(*feature, field));
      add(index++, values);
      std::unique_ptr<OGRGeometry> geometry(is_spatial_ ? feature->StealGeometry() : nullptr);
      OGREnvelope box;
      bytes.clear();
      if (geometry && !geometry->IsEmpty()) {
        if (geometry->getGeometryType() != type)
          geometry.reset(OGRGeometryFactory::forceTo(geometry.release(), type));
        geometry->getEnvelope(&box);
        bytes.resize(geometry->WkbSize());
        geometry->exportToWkb(wkbNDR, bytes.data(), wkbVariantIso);
      }
      file_->write({bytes, {box.MinX, box.MinY}, {box.MaxX, box.MaxY}}, values, 0, id);
    }
  }
  if (index != shapes_.features.size()) fail("Cannot read ", shapes_.name, " again");
  return *file_;
}

}  // namespace nephos
