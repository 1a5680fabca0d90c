#include "geo/vector/layers.h"

#include <vector>

#include <ogrsf_frmts.h>

#include "geo/gdal_support.h"
#include "geo/place/crs.h"
#include "geo/products/products.h"
#include "geo/vector/table.h"

namespace nephos {

GDALDatasetUniquePtr open_vectors(const std::string& path, bool or_raster) {
  if (is_table(path)) return open_table(path);
  const GdalErrors quiet;
  std::vector<std::string> inside =
      EQUAL(CPLGetExtension(path.c_str()), "zip") ? files_in(path) : std::vector<std::string>();
  std::erase_if(inside, [](const std::string& file) {
    return std::ranges::count(split("shp,gpkg,geojson,kml,gml,fgb,tab", ','),
                              lower_case(CPLGetExtension(file.c_str()))) == 0;
  });
  const std::string name = inside.size() == 1 ? inside.front()
                           : inside.empty()   ? path
                                              : CPLGetPath(inside.front().c_str());
  if (!or_raster) return open_dataset(name, GDAL_OF_VECTOR);
  GDALDatasetUniquePtr dataset(GDALDataset::Open(name.c_str(), GDAL_OF_VECTOR | GDAL_OF_VERBOSE_ERROR));
  // The cause is the vector driver's, if only such a one knows the file.
  if (!dataset && GDALIdentifyDriverEx(name.c_str(), GDAL_OF_VECTOR, nullptr, nullptr) &&
      !GDALIdentifyDriverEx(name.c_str(), GDAL_OF_RASTER, nullptr, nullptr))
    quiet.require(false, "Cannot open ", name);
  return dataset && dataset->GetLayerCount() > 0 ? std::move(dataset) : nullptr;
}

std::vector<OGRLayer*> choose_layers(GDALDataset& dataset, const std::string& name,
                                     const std::string& field) {
  std::vector<OGRLayer*> spatial, fitting;
  std::string names;
  for (OGRLayer* layer : dataset.GetLayers()) {
    if (layer->GetGeomType() == wkbNone) continue;
    spatial.push_back(layer);
    names += text(names.empty() ? "" : ", ", layer->GetName());
    const bool has_field = field.empty() || layer->GetLayerDefn()->GetFieldIndex(field.c_str()) >= 0;
    if (name.empty() ? has_field : EQUAL(name.c_str(), layer->GetName())) fitting.push_back(layer);
  }
  const bool folders = is_of_driver(dataset, {"KML", "LIBKML"});
  if (fitting.size() == 1 || (!fitting.empty() && folders)) return fitting;
  if (spatial.empty() && is_of_driver(dataset, {"XLSX", "XLS", "ODS"}))
    fail("Coordinates are not read from a workbook: save ", dataset.GetDescription(), " as CSV");
  if (spatial.empty())
    fail(dataset.GetDescription(),
         " has no geometries; a table needs columns x and y, or lon and lat, or WKT");
  if (name.empty() && (spatial.size() == 1 || folders)) return spatial;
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
    fail("A name or a value in ", file,
         " is not UTF-8 text: save the file as UTF-8, or name a shapefile's encoding in its .cpg file");
}

}  // namespace nephos
