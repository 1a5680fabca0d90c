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
  if (field == feature.GetFieldCount() || !feature.IsFieldSetAndNotNull(field)) return {};
  const OGRFieldType type = feature.GetFieldDefnRef(field)->GetType();
  if (type == OFTInteger || type == OFTInteger64) return int64_t{feature.GetFieldAsInteger64(field)};
  if (type == OFTReal) return feature.GetFieldAsDouble(field);
  if (int size = 0; type == OFTBinary) {
    const uint8_t* const bytes = feature.GetFieldAsBinary(field, &size);
    return std::vector(bytes, bytes + size);
  }
  using GdalText = std::unique_ptr<char, decltype(&VSIFree)>;
  if (const GdalText list(feature.GetFieldAsSerializedJSon(field), VSIFree); list) return list.get();
  if (type != OFTDate && type != OFTDateTime) return feature.GetFieldAsString(field);
  const GdalText iso(OGRGetXMLDateTime(feature.GetRawFieldRef(field)), VSIFree);
  return std::string(iso.get()).substr(0, type == OFTDate ? 10 : std::string::npos);
}

// A GeoPackage takes names that differ in letter case for one.
size_t index_of(const std::string& name, const std::vector<VectorFile::Column>& columns) {
  return std::ranges::find_if(columns,
                              [&](const auto& each) { return EQUAL(each.name.c_str(), name.c_str()); }) -
         columns.begin();
}

// With a number after each name that repeats.
std::vector<VectorFile::Column> columns_of(OGRLayer& layer) {
  std::vector<VectorFile::Column> columns;
  for (int i = 0; i < layer.GetLayerDefn()->GetFieldCount(); ++i) {
    VectorFile::Column column = column_like(*layer.GetLayerDefn()->GetFieldDefn(i));
    const std::string name = column.name;
    for (int number = 2; index_of(column.name, columns) < columns.size(); ++number)
      column.name = text(name, "_", number);
    columns.push_back(column);
  }
  return columns;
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
      type_(is_spreadsheet(path) ? wkbNone : common_type(*layers_.front(), shapes)),
      is_spatial_(!is_spreadsheet(path)) {
  for (OGRLayer* each : layers_) {
    for (const VectorFile::Column& column : columns_of(*each)) {
      require_utf8(column.name, shapes.name);
      const size_t at = index_of(column.name, kept_);
      if (at < kept_.size() && kept_[at].type != column.type) kept_[at] = {column.name, OFTString};
      if (at == kept_.size() && index_of(column.name, added) == added.size()) kept_.push_back(column);
    }
  }
  OGRLayer& first = *layers_.front();
  const std::string key = *first.GetFIDColumn() ? first.GetFIDColumn() : "fid";
  with_ids_ = (!is_spatial_ || !std::set<std::string>{"fid", "gpkg_fid"}.contains(key)) &&
              index_of(key, kept_) == kept_.size();
  with_layers_ = layers_.size() > 1 && index_of("layer", kept_) == kept_.size();
  std::vector<VectorFile::Column> columns;
  if (with_ids_) columns.push_back({key, OFTInteger64});
  if (with_layers_) columns.push_back({"layer", OFTString});
  columns.insert(columns.end(), kept_.begin(), kept_.end());
  columns.insert(columns.end(), added.begin(), added.end());
  file_.emplace(path, is_spatial_ ? crs_of(dataset, first) : "", std::vector<std::string>{"zones"}, type_,
                columns);
}

VectorFile& LayerCopy::write(const std::function<void(size_t, std::vector<FieldValue>&)>& add) {
  std::vector<FieldValue> values;
  std::vector<uint8_t> bytes;
  size_t index = 0;
  for (OGRLayer* layer : layers_) {
    const std::vector<VectorFile::Column> own = columns_of(*layer);
    std::vector<int> fields;
    for (const VectorFile::Column& column : kept_) fields.push_back(int(index_of(column.name, own)));
    for (const auto& feature : *layer) {
      const int64_t id = shapes_.features.at(index).id;
      values.assign(with_ids_ ? 1 : 0, id);
      if (with_layers_) values.emplace_back(layer->GetName());
      for (const int field : fields) {
        if (const auto* words = std::get_if<std::string>(&values.emplace_back(value_of(*feature, field))))
          require_utf8(*words, shapes_.name);
      }
      add(index++, values);
      std::unique_ptr<OGRGeometry> geometry(is_spatial_ ? feature->StealGeometry() : nullptr);
      OGREnvelope box;
      bytes.clear();
      if (geometry && !geometry->IsEmpty()) {
        if (geometry->getGeometryType() != type_)
          geometry.reset(OGRGeometryFactory::forceTo(geometry.release(), type_));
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
