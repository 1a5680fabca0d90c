// One raster file on its way to the disk.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <gdal_priv.h>

#include "geo/output/layer.h"
#include "geo/output/staged_file.h"
#include "geo/place/georeference.h"

namespace nephos {

// A file name with the extended-filename options that the writer honours: box, nodata and gdal:co:.
struct Target {
  explicit Target(const std::string& extended_name, GDALDataType requested_type = GDT_Unknown);

  std::string path;
  GDALDataType type;  // GDT_Unknown leaves it to the layer
  std::optional<Rect> box;
  std::optional<double> nodata;
  CPLStringList creation_options;
};

// The pixel type in which a layer is written.
GDALDataType file_type(const Layer& layer, const Target& target);

// Always writes a GeoTIFF. Other formats are copied from it at the end.
class Sink {
 public:
  Sink(const Target& target, const Layer& layer, int cols, int rows, const Georeference& georeference,
       int tile_side);
  ~Sink();

  // Records when the scene was taken, if that is known.
  void set_time(const std::string& time);
  // The size of the file's blocks.
  Rect block() const { return block_; }
  // `rect` is made of whole blocks, except at the right and bottom. It may change the no-data of `pixels`.
  void write(const Rect& rect, const LayerPixels& pixels);
  void close();
  const StagedFile& file() const { return staged_; }

 private:
  void describe(const Georeference& georeference) const;
  void replace_nodata(const LayerPixels& pixels) const;

  const Target target_;
  const Layer& layer_;
  GDALDriver* driver_;
  StagedFile staged_;
  GDALDatasetUniquePtr tiff_;
  Rect block_;
  std::vector<std::byte> buffer_;  // one block
};

}  // namespace nephos
