// A copy of a user's layer with some fields more.
#pragma once

#include <functional>

#include "geo/vector/shapes.h"
#include "geo/vector/vector_file.h"

namespace nephos {

class LayerCopy {
 public:
  // `shapes` were read from that layer. A field that has the name of one of `added` is left out. A
  // spreadsheet gets the features' ids in place of their geometries. The folders of a KML file become one
  // layer, with their names in a field.
  LayerCopy(GDALDataset& dataset, const std::string& layer, const Shapes& shapes, const std::string& path,
            const std::vector<VectorFile::Column>& added);

  // `add` appends the added values of the shapes' feature of that index.
  VectorFile& write(const std::function<void(size_t, std::vector<FieldValue>&)>& add);

 private:
  std::vector<OGRLayer*> layers_;
  const Shapes& shapes_;
  OGRwkbGeometryType type_;
  bool is_spatial_, with_ids_, with_layers_;
  std::vector<VectorFile::Column> kept_;
  std::optional<VectorFile> file_;
};

}  // namespace nephos
