#include "geo/products/netcdf.h"

#include <array>
#include <regex>
#include <set>

#include "geo/gdal_support.h"

namespace nephos {

NetcdfFile::NetcdfFile(const std::string& path) {
  const GdalErrors quiet;
  constexpr std::array<const char*, 2> kDriver{"netCDF", nullptr};
  dataset_.reset(GDALDataset::Open(path.c_str(), GDAL_OF_MULTIDIM_RASTER, kDriver.data()));
  if (dataset_) root_ = dataset_->GetRootGroup();
}

std::shared_ptr<GDALMDArray> NetcdfFile::variable(const std::string& name) const {
  const GdalErrors quiet;
  return root_ ? root_->ResolveMDArray(name, "/") : nullptr;
}

std::optional<double> NetcdfFile::scalar(const std::string& name) const {
  const GdalErrors quiet;
  const auto array = variable(name);
  const GUInt64 start = 0;
  const size_t count = 1;
  double value = 0;
  if (!array || array->GetDimensionCount() > 1 ||
      !array->Read(&start, &count, nullptr, nullptr, GDALExtendedDataType::Create(GDT_Float64), &value))
    return std::nullopt;
  bool has_fill = false;
  const double fill = array->GetNoDataValueAsDouble(&has_fill);
  return has_fill && value == fill ? std::nullopt : std::optional(value);
}

double NetcdfFile::bytes() const {
  const GdalErrors quiet;
  double sum = 0;
  for (const std::string& name : root_ ? root_->GetMDArrayNames() : std::vector<std::string>()) {
    const auto array = root_->OpenMDArray(name);
    if (!array || array->GetDataType().GetClass() != GEDTC_NUMERIC) continue;
    // Before 3.7, GDAL shows signed bytes as Int16, and the two cannot be told apart here.
    const bool may_be_bytes = GDAL_VERSION_NUM < GDAL_COMPUTE_VERSION(3, 7, 0) &&
                              array->GetDataType().GetNumericDataType() == GDT_Int16;
    const GDALDatasetUniquePtr raster(
        may_be_bytes ? GDALDataset::Open(text("NETCDF:\"", dataset_->GetDescription(), "\":", name).c_str(),
                                         GDAL_OF_RASTER)
                     : nullptr);
    const bool bytes = may_be_bytes && (!raster || raster->GetRasterBand(1)->GetRasterDataType() == GDT_Byte);
    sum += double(array->GetTotalElementsCount()) * double(bytes ? 1 : array->GetDataType().GetSize());
  }
  return sum;
}

double classic_netcdf_bytes(const std::string& path) {
  const GDALOpenInfo file(path.c_str(), GA_ReadOnly);
  const bool classic =
      file.nHeaderBytes > 3 && STARTS_WITH(reinterpret_cast<const char*>(file.pabyHeader), "CDF");
  return classic ? NetcdfFile(path).bytes() : 0;
}

bool has_float_valid_range(GDALRasterBand& band) {
  const GdalErrors quiet;
  const std::vector<std::string> files = files_of(*band.GetDataset());
  for (const char* key : {"valid_range", "valid_min", "valid_max"}) {
    if (!band.GetMetadataItem(key) || files.empty()) continue;
    const NetcdfFile file(files.front());
    const auto array = file.variable(metadata(band, "NETCDF_VARNAME"));
    const auto attribute = array ? array->GetAttribute(key) : nullptr;
    return attribute && GDALDataTypeIsFloating(attribute->GetDataType().GetNumericDataType());
  }
  return false;
}

std::optional<Stack> stack_of_variables(GDALDataset& container) {
  static const std::regex auxiliary(R"(lat|lon|latitude|longitude|time|.*_(bnds|bounds))", std::regex::icase);
  std::vector<std::shared_ptr<GDALDataset>> measurements, flags;
  std::set<std::string> ancillary;
  const std::vector<std::string> names = subdatasets_of(container);
  for (size_t i = 0; i < names.size(); ++i) {
    if (metadata(container, text("SUBDATASET_", i + 1, "_DESC").c_str(), "SUBDATASETS")
            .ends_with("character)"))
      continue;
    const std::shared_ptr<GDALDataset> variable = open_raster(names[i]);
    if (variable->GetRasterCount() == 0) continue;
    GDALRasterBand& band = *variable->GetRasterBand(1);
    const std::string unit = lower_case(band.GetUnitType()),
                      companions = metadata(band, "ancillary_variables");
    const bool angle =
        unit == "degree" || unit == "degrees" || unit.ends_with("_north") || unit.ends_with("_east");
    if (angle || std::regex_match(metadata(band, "NETCDF_VARNAME"), auxiliary)) continue;
    for (const std::string_view name : split(companions, ' ')) ancillary.emplace(name);
    (band.GetMetadataItem("flag_meanings") ? flags : measurements).push_back(variable);
  }

  Stack stack;
  for (const auto& variable : measurements.empty() ? flags : measurements) {
    if (!ancillary.contains(metadata(*variable->GetRasterBand(1), "NETCDF_VARNAME"))) stack.add(variable);
  }
  if (stack.entries.empty()) return std::nullopt;
  const int cols = stack.finest().GetRasterXSize(), rows = stack.finest().GetRasterYSize();
  std::erase_if(stack.entries, [&](const Stack::Entry& entry) {
    return entry.dataset->GetRasterXSize() != cols || entry.dataset->GetRasterYSize() != rows;
  });
  const auto is_a_series = [](const Stack::Entry& entry) { return entry.band > 1; };
  const bool several = stack.entries.front().dataset != stack.entries.back().dataset;
  return several && std::ranges::any_of(stack.entries, is_a_series) ? std::nullopt : std::optional(stack);
}

}  // namespace nephos
