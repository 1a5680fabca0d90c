#include "geo/vector/layers.h"

#include <vector>

#include <ogrsf_frmts.h>

#include "geo/gdal_support.h"
#include "geo/place/crs.h"
#include "geo/vector/table.h"

namespace nephos {

GDALDatasetUniquePtr open_vectors(const std::string& path, unsigned other_kinds) {
  return is_table(path) ? open_table(path) : open_dataset(path, GDAL_OF_VECTOR | other_kinds);
}

OGRLayer& choose_layer(GDALDataset& dataset, const std::string& name, const std::string& field) {
  std::vector<OGRLayer*> spatial, fitting;
  std::string names;
  for (OGRLayer* layer : dataset.GetLayers()) {
    if (layer->GetGeomType() == wkbNone) continue;
    spatial.push_back(layer);
    names += text(names.empty() ? "" : ", ", layer->GetName());
    const bool has_field = field.empty() || layer->GetLayerDefn()->GetFieldIndex(field.c_str()) >= 0;
    if (name.empty() ? has_field : EQUAL(name.c_str(), layer->GetName())) fitting.push_back(layer);
  }
  if (fitting.size() == 1) return *fitting.front();
  if (spatial.empty())
    fail(dataset.GetDescription(),
         " has no geometries; a table needs columns x and y, or lon and lat, or WKT");
  if (spatial.size() == 1 && name.empty()) return *spatial.front();
  fail("Choose a layer of ", dataset.GetDescription(), " with -layer: ", names);
}

std::string crs_of(const GDALDataset& dataset, OGRLayer& layer) {
  const std::string path = dataset.GetDescription();
  const std::string of_table = is_table(path) ? table_crs(path, layer) : "";
  return of_table.empty() ? wkt(layer.GetSpatialRef()) : of_table;
}

int field_index(OGRLayer& layer, const std::string& field, const std::string& file) {
  const OGRFeatureDefn& fields = *layer.GetLayerDefn();
  const int index = fields.GetFieldIndex(field.c_str());
  if (index >= 0) return index;
  std::string names;
  for (int i = 0; i < fields.GetFieldCount(); ++i)
    names += text(i ? ", " : "", fields.GetFieldDefn(i)->GetNameRef());
  fail(file, " has no field '", field, "'", names.empty() ? "" : "; choose with -field among: ", names);
}

void require_utf8(const std::string& name, const std::string& file) {
  if (!CPLIsUTF8(name.c_str(), -1))
    fail("A class name in ", file, " is not UTF-8 text: save the file as UTF-8");
}

}  // namespace nephos
