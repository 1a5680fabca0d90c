// Finds the layer and the field that a user means in a vector file.
#pragma once

#include <string>

#include <gdal_priv.h>

namespace nephos {

// A zip archive stands for the vector file in it. If `or_raster`, null for what has no layers.
GDALDatasetUniquePtr open_vectors(const std::string& path, bool or_raster = false);

// The layer named or, for an empty name, the only one with geometries and, if that is given, the field. KML's
// folders are parts of one layer, and are all chosen.
std::vector<OGRLayer*> choose_layers(GDALDataset& dataset, const std::string& name, const std::string& field);

// Letter case does not matter.
int field_index(OGRLayer& layer, const std::string& field, const std::string& file);

void require_utf8(const std::string& name, const std::string& file);

// Empty if it has none.
std::string crs_of(const GDALDataset& dataset, OGRLayer& layer);

}  // namespace nephos
