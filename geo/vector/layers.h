// Finds the layer and the field that a user means in a vector file.
#pragma once

#include <string>

#include <gdal_priv.h>

namespace nephos {

// `other_kinds` is 0, or GDAL_OF_RASTER if a raster will do as well.
GDALDatasetUniquePtr open_vectors(const std::string& path, unsigned other_kinds);

// The layer named or, for an empty name, the only one with geometries and, if that is given, the field.
OGRLayer& choose_layer(GDALDataset& dataset, const std::string& name, const std::string& field);

// Letter case does not matter.
int field_index(OGRLayer& layer, const std::string& field, const std::string& file);

void require_utf8(const std::string& name, const std::string& file);

// Empty if it has none.
std::string crs_of(const GDALDataset& dataset, OGRLayer& layer);

}  // namespace nephos
