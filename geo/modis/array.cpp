#include "geo/modis/array.h"

#include <array>

#include "core/portable.h"
#include "geo/gdal_support.h"

namespace nephos::modis {

std::optional<Array> Array::find(const std::string& path, const std::string& name) {
  const GdalErrors quiet;
  constexpr std::array<const char*, 4> kDrivers{"HDF4", "netCDF", "HDF5", nullptr};
  Array found;
  found.path_ = path;
  found.dataset_ =
      GDALDatasetUniquePtr(GDALDataset::Open(path.c_str(), GDAL_OF_MULTIDIM_RASTER, kDrivers.data()));
  const auto root = found.dataset_ ? found.dataset_->GetRootGroup() : nullptr;
  if (!root) return std::nullopt;
  // In HDF4 this group has every array, with or without the HDF-EOS structure around it.
  const auto flat = root->OpenGroup("scientific_datasets");
  found.array_ = flat ? flat->OpenMDArray(name) : root->ResolveMDArray(name, "/");
  const bool fits =
      found.array_ && found.array_->GetDimensionCount() >= 2 && found.array_->GetDimensionCount() <= 3;
  return fits ? std::optional(found) : std::nullopt;
}

int Array::size(size_t from_the_last) const {
  const auto& dimensions = array_->GetDimensions();
  if (from_the_last >= dimensions.size()) return 1;
  return int(lesser<GUInt64>(dimensions.rbegin()[ptrdiff_t(from_the_last)]->GetSize(), INT32_MAX));
}

std::vector<double> Array::attribute(const std::string& name) const {
  const GdalErrors quiet;
  const auto found = array_->GetAttribute(name);
  return found ? found->ReadAsDoubleArray() : std::vector<double>();
}

std::string Array::text_attribute(const std::string& name) const {
  const GdalErrors quiet;
  const auto found = array_->GetAttribute(name);
  return found && found->ReadAsString() ? found->ReadAsString() : "";
}

void Array::read(int plane, int first_row, int rows, GDALDataType type, void* out) const {
  const GdalErrors errors;
  const std::array<GUInt64, 3> start{GUInt64(plane), GUInt64(first_row), 0};
  const std::array<size_t, 3> count{1, size_t(rows), size_t(cols())};
  const size_t first = 3 - array_->GetDimensionCount();
  const bool succeeded =
      array_->Read(&start[first], &count[first], nullptr, nullptr, GDALExtendedDataType::Create(type), out);
  errors.require(succeeded, "Cannot read ", array_->GetName(), " of ", path_, ", which may be cut short");
}

}  // namespace nephos::modis
