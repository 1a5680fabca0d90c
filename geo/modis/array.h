// A named array of an HDF4 or netCDF file, through GDAL's multidimensional interface, which neither flips its
// rows nor cares in which group it is.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <gdal_priv.h>

namespace nephos::modis {

class Array {
 public:
  // Each has the file open for itself: in a compressed HDF4 array, going back means starting again.
  static std::optional<Array> find(const std::string& path, const std::string& name);

  int planes() const { return size(2); }
  int rows() const { return size(1); }
  int cols() const { return size(0); }
  // Empty if there is none.
  std::vector<double> attribute(const std::string& name) const;
  std::string text_attribute(const std::string& name) const;

  template <class T>
  std::vector<T> read(int plane, int first_row, int rows) const {
    std::vector<T> values(size_t(rows) * cols());
    read(plane, first_row, rows,
         sizeof(T) == 1   ? GDT_Byte
         : sizeof(T) == 2 ? GDT_UInt16
                          : GDT_Float32,
         values.data());
    return values;
  }

 private:
  int size(size_t from_the_last) const;
  void read(int plane, int first_row, int rows, GDALDataType type, void* out) const;

  std::string path_;
  std::shared_ptr<GDALDataset> dataset_;
  std::shared_ptr<GDALMDArray> array_;
};

}  // namespace nephos::modis
