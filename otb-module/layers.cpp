#include "otb-module/layers.h"

#include <array>
#include <vector>

#include <ogrsf_frmts.h>

#include "otb-module/gdal_support.h"

namespace nephos {

GDALDatasetUniquePtr open_vectors(const std::string& path, unsigned other_kinds) {
  // These name the coordinates in a CSV file; other drivers ignore them.
  const std::array<const char*, 3> options{"@X_POSSIBLE_NAMES=x,lon,long,longitude,easting",
                                           "@Y_POSSIBLE_NAMES=y,lat,latitude,northing", nullptr};
  const bool table =
      EQUAL(CPLGetExtension(path.c_str()), "csv");  // which could pass for a grid of x, y and z
  return open_dataset(path, GDAL_OF_VECTOR | (table ? 0 : other_kinds), options.data());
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

int field_index(OGRLayer& layer, const std::string& field, const std::string& file) {
  const OGRFeatureDefn& fields = *layer.GetLayerDefn();
  const int index = fields.GetFieldIndex(field.c_str());
  if (index >= 0) return index;
  std::string names;
  for (int i = 0; i < fields.GetFieldCount(); ++i)
    names += text(i ? ", " : "", fields.GetFieldDefn(i)->GetNameRef());
  fail(file, " has no field '", field, "'", names.empty() ? "" : "; choose with -field among: ", names);
}

}  // namespace nephos
