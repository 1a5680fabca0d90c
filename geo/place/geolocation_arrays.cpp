#include "geo/place/geolocation_arrays.h"

#include "geo/gdal_support.h"
#include "geo/place/crs.h"
#include "geo/products/netcdf.h"

namespace nephos {
namespace {

// GDAL's own items, or else those for a netCDF file's lat and lon, which its variables need not name.
CPLStringList geolocation_items(GDALDataset& dataset) {
  CPLStringList items(CSLDuplicate(dataset.GetMetadata("GEOLOCATION")));
  const std::vector<std::string> files =
      is_of_driver(dataset, {"netCDF"}) ? files_of(dataset) : std::vector<std::string>();
  if (!items.empty() || files.empty()) return items;
  const NetcdfFile file(files.front());
  for (const std::string& name : subdatasets_of(*open_dataset(files.front(), GDAL_OF_RASTER))) {
    const std::string variable = name.substr(name.rfind(':') + 1),
                      word = lower_case(variable.substr(variable.rfind('/') + 1));
    const std::string unit = file.has(variable) ? file.variable(variable)->GetUnit() : "";
    const char* key = unit == "degrees_east" || word == "lon" || word == "longitude"   ? "X_DATASET"
                      : unit == "degrees_north" || word == "lat" || word == "latitude" ? "Y_DATASET"
                                                                                       : nullptr;
    if (!key || items[key]) continue;
    const GDALDatasetUniquePtr array = open_dataset(name, GDAL_OF_RASTER);
    if (array->GetRasterXSize() == dataset.GetRasterXSize() &&
        array->GetRasterYSize() == dataset.GetRasterYSize())
      items.SetNameValue(key, name.c_str());
  }
  return items;
}

// Evenly from the first to the last.
std::vector<int> spread(int size, int step) {
  std::vector<int> indices(divide_up(size - 1, step) + 1);
  for (size_t i = 1; i < indices.size(); ++i) indices[i] = int(i * (size - 1) / (indices.size() - 1));
  return indices;
}

int step_for(int cols, int rows) {
  constexpr int kFineStep = 16;
  int step = 1;
  const auto nodes = [&] { return double(divide_up(cols - 1, step) + 1) * (divide_up(rows - 1, step) + 1); };
  while (nodes() > (step < kFineStep ? 900 : 10'000)) ++step;
  return step;
}

// One row in physical values, with NaN for no-data.
std::vector<double> row_of(GDALRasterBand& band, int row) {
  const GdalErrors errors;
  std::vector<double> values(band.GetXSize());
  errors.require(band.RasterIO(GF_Read, 0, row, band.GetXSize(), 1, values.data(), band.GetXSize(), 1,
                               GDT_Float64, 0, 0, nullptr) == CE_None,
                 "Cannot read ", band.GetDataset()->GetDescription());
  int has_nodata = 0;
  const double nodata = band.GetNoDataValue(&has_nodata), scale = band.GetScale(), offset = band.GetOffset();
  for (double& value : values) value = has_nodata && value == nodata ? NAN : value * scale + offset;
  return values;
}

}  // namespace

Georeference from_geolocation_arrays(GDALDataset& dataset) {
  const GdalErrors quiet;
  const CPLStringList items = geolocation_items(dataset);
  if (!items["X_DATASET"] || !items["Y_DATASET"]) return {};
  const auto number = [&](const char* key, const char* usual) {
    return CPLAtof(items.FetchNameValueDef(key, usual));
  };
  const GDALDatasetUniquePtr x_file(GDALDataset::Open(items["X_DATASET"], GDAL_OF_RASTER)),
      y_file(GDALDataset::Open(items["Y_DATASET"], GDAL_OF_RASTER));
  GDALRasterBand *xs = x_file ? x_file->GetRasterBand(int(number("X_BAND", "1"))) : nullptr,
                 *ys = y_file ? y_file->GetRasterBand(int(number("Y_BAND", "1"))) : nullptr;
  if (!xs || !ys) return {};
  // An uneven grid has one list of columns and one of rows.
  const bool lists = xs->GetYSize() == 1 && ys->GetYSize() == 1;
  const int cols = xs->GetXSize(), rows = lists ? ys->GetXSize() : xs->GetYSize(),
            step = step_for(cols, rows);
  if (!lists && (ys->GetXSize() != cols || ys->GetYSize() != rows)) return {};

  Georeference found;
  found.crs = crs_named(items.FetchNameValueDef("SRS", "EPSG:4326"));
  const bool degrees = surface_of(found.crs).geographic();
  // As in GDAL's transformer, except that a position is a pixel's centre unless the file says otherwise.
  const double centre =
      EQUAL(items.FetchNameValueDef("GEOREFERENCING_CONVENTION", ""), "TOP_LEFT_CORNER") ? 0 : 0.5;
  const double left = number("PIXEL_OFFSET", "0") + centre, top = number("LINE_OFFSET", "0") + centre;
  const double across = number("PIXEL_STEP", "1"), down = number("LINE_STEP", "1");
  const std::vector<int> columns = spread(cols, step);
  std::vector<Georeference::ControlPoint> whole_rows;
  for (const int row : spread(rows, step)) {
    const std::vector<double> x = row_of(*xs, lists ? 0 : row), y = row_of(*ys, lists ? 0 : row);
    const size_t first = found.control_points.size();
    for (const int col : columns) {
      const Point place{x[col], y[lists ? row : col]};
      if (degrees ? std::abs(place.x) <= 360 && std::abs(place.y) <= 90 : std::isfinite(place.x + place.y))
        found.control_points.push_back({left + col * across, top + row * down, place.x, place.y, 0});
    }
    if (found.control_points.size() - first == columns.size())
      whole_rows.insert(whole_rows.end(), found.control_points.begin() + ptrdiff_t(first),
                        found.control_points.end());
  }
  // Without the scans that have gaps, the rest is still a grid.
  if (whole_rows.size() * 10 >= found.control_points.size() * 9) found.control_points = whole_rows;
  if (found.control_points.size() < 3) return {};
  return found.is_polar() ? found.in_polar_crs() : found.unbroken();
}

}  // namespace nephos
