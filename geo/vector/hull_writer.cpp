#include "geo/vector/hull_writer.h"

#include "geo/gdal_support.h"
#include "geo/output/drivers.h"
#include "geo/output/replacing.h"
#include "geo/place/crs.h"
#include "geo/vector/table.h"

namespace nephos {
namespace {

namespace fs = std::filesystem;

constexpr std::array kSuffixes{"_points", "_lines", ""};
constexpr std::array kMeasures{"area",       "hull_area", "perimeter", "solidity",   "centroid_x",
                               "centroid_y", "length",    "width",     "orientation"};

bool is(const GDALDriver* driver, std::string_view name) { return name == driver->GetDescription(); }

// A GeoPackage's rows do not go through GDAL.
bool uses_transaction(GDALDataset& dataset) {
  return dataset.TestCapability(ODsCTransactions) && !is(dataset.GetDriver(), "GPKG");
}

// A shapefile's "layers" are files beside it, which are named here.
bool holds_layers(GDALDriver* driver) {
  return is(driver, "GPKG") || is(driver, "SQLite") ||
         (driver->GetMetadataItem(GDAL_DCAP_MULTIPLE_VECTOR_LAYERS) && !is(driver, "ESRI Shapefile"));
}

fs::path sibling(const fs::path& file, const char* suffix) {
  return file.parent_path() / text(file.stem().string(), suffix, file.extension().string());
}

size_t features_in(const std::string& file) {
  const GdalErrors errors;
  const GDALDatasetUniquePtr dataset(GDALDataset::Open(file.c_str(), GDAL_OF_VECTOR));
  size_t count = 0;
  for (int i = 0; dataset && i < dataset->GetLayerCount(); ++i)
    count += greater<GIntBig>(dataset->GetLayer(i)->GetFeatureCount(), 0);
  return errors.failed() ? 0 : count;
}

bool is_among(const fs::path& file, const std::vector<std::string>& others) {
  std::error_code ignored;
  return std::ranges::any_of(others,
                             [&](const std::string& other) { return fs::equivalent(file, other, ignored); });
}

}  // namespace

void require_place_for_hulls(const std::string& path, const std::string& crs) {
  driver_for(path, GDAL_DCAP_VECTOR);
  require_no_other_layers(path, {"hulls"});
  if (is_table(path) && !same_crs(crs_beside(path), crs))
    fail("The .prj file beside ", path,
         " would give the hulls a wrong CRS: remove it, or choose another name");
}

HullWriter::HullWriter(const std::string& path, const std::string& crs, std::vector<Column> columns)
    : path_(path),
      driver_(driver_for(path, GDAL_DCAP_VECTOR)),
      staged_(path),
      crs_(crs.c_str()),
      columns_(std::move(columns)) {
  require_place_for_hulls(path, crs);
  crs_.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
  table(kPolygon);
}

HullWriter::~HullWriter() {
  close_rows();  // or GDAL would wait for their lock
  const GdalErrors quiet;
  close();
}

void HullWriter::close_rows() {
  for (std::optional<GeoPackageRows>& rows : rows_) rows.reset();
  geopackage_.reset();
}

void HullWriter::close() {
  tables_ = {};
  datasets_.clear();
}

HullWriter::Table& HullWriter::table(Kind kind) {
  Table& found = tables_[kind];
  if (found.layer) return found;
  const GdalErrors errors;
  // Nothing reads the file before it is whole, so SQLite need keep no journal. Rows are only appended, which
  // large pages suit.
  const CPLConfigOptionSetter no_journal("OGR_SQLITE_JOURNAL", "OFF", true),
      no_waiting("OGR_SQLITE_SYNCHRONOUS", "OFF", true), pages("OGR_SQLITE_PRAGMA", "page_size=16384", true);
  if (datasets_.empty() || !holds_layers(driver_)) {
    datasets_.emplace_back(
        driver_->Create(sibling(staged_.path(), kSuffixes[kind]).c_str(), 0, 0, 0, GDT_Unknown, nullptr));
    errors.require(datasets_.back() != nullptr, "Cannot write ", path_);
    if (uses_transaction(*datasets_.back())) datasets_.back()->StartTransaction();
  }
  if (geopackage_) geopackage_->run("COMMIT");
  CPLStringList options;
  if (is(driver_, "CSV")) options.SetNameValue("GEOMETRY", "AS_WKT");
  if (is(driver_, "ESRI Shapefile")) options.SetNameValue("ENCODING", "UTF-8");
  const OGRwkbGeometryType type = std::array{wkbPoint, wkbLineString, wkbPolygon}[kind];
  found.layer = datasets_.back()->CreateLayer(text("hulls", kSuffixes[kind]).c_str(),
                                              crs_.IsEmpty() ? nullptr : &crs_, type, options.List());
  errors.require(found.layer != nullptr, "Cannot write ", path_);

  if (found.layer->GetLayerDefn()->GetGeomFieldCount() == 0)
    fail("Cannot write ", path_, ": its format holds no geometries");

  const CPLStringList types(CSLTokenizeString(driver_->GetMetadataItem(GDAL_DMD_CREATIONFIELDDATATYPES)));
  std::vector<Column> all = columns_;
  all.push_back({"count", OFTInteger64});
  for (const char* name : kMeasures) all.push_back({name, OFTReal});
  for (const Column& column : all) {
    const bool too_wide = column.type == OFTInteger64 && types.FindString("Integer64") < 0;
    OGRFieldDefn field(column.name.c_str(), too_wide ? OFTReal : column.type);
    errors.require(found.layer->CreateField(&field) == OGRERR_NONE, "Cannot write ", path_);
  }
  if (is(driver_, "GPKG")) {
    if (!geopackage_) geopackage_.emplace(staged_.path(), path_);
    rows_[kind].emplace(*datasets_.back(), *found.layer, *geopackage_);
    geopackage_->run("BEGIN");
  }
  errors.require(!errors.failed(), "Cannot write ", path_);
  found.feature.reset(OGRFeature::CreateFeature(found.layer->GetLayerDefn()));
  found.feature->SetGeometryDirectly(OGRGeometryFactory::createGeometry(type));
  if (kind == kPolygon) found.feature->GetGeometryRef()->toPolygon()->addRingDirectly(new OGRLinearRing);
  return found;
}

void HullWriter::write(std::span<const Point> hull, const Row& row) {
  const GdalErrors errors;
  const auto kind = Kind(lesser<size_t>(hull.size() - 1, kPolygon));
  const Table& to = table(kind);
  OGRFeature& feature = *to.feature;
  OGRGeometry& geometry = *feature.GetGeometryRef();
  if (kind == kPoint) {
    *geometry.toPoint() = OGRPoint(hull[0].x, hull[0].y);
  } else {
    OGRSimpleCurve& curve =
        kind == kLine ? *geometry.toSimpleCurve() : *geometry.toPolygon()->getExteriorRing();
    curve.setNumPoints(int(hull.size()) + int(kind == kPolygon), false);
    for (int i = 0; i < curve.getNumPoints(); ++i)
      curve.setPoint(i, hull[i % hull.size()].x, hull[i % hull.size()].y);
  }

  int field = 0;
  for (const std::optional<std::string>& label : row.labels) {
    // A spreadsheet would run text that starts like a formula.
    const bool formula = label && columns_[field].type == OFTString &&
                         label->find_first_of("=+-@\t\r") == 0 && is(driver_, "CSV");
    label ? feature.SetField(field, formula ? text("'", *label).c_str() : label->c_str())
          : feature.SetFieldNull(field);
    ++field;
  }
  feature.SetField(field++, GIntBig(row.count));
  const Measures& found = row.measures;
  const double area = row.area.value_or(NAN);
  for (const double value : {area, found.area, found.perimeter, area / found.area, found.centroid.x,
                             found.centroid.y, found.length, found.width, found.orientation}) {
    std::isfinite(value) ? feature.SetField(field++, value) : feature.SetFieldNull(field++);
  }
  feature.SetFID(OGRNullFID);
  rows_[kind] ? rows_[kind]->add(feature)
              : errors.require(to.layer->CreateFeature(&feature) == OGRERR_NONE, "Cannot write ", path_);
  ++count_;
}

size_t HullWriter::commit(const std::vector<std::string>& inputs) {
  std::vector<fs::path> written{staged_.path()}, stale;
  for (const Kind kind : {kPoint, kLine}) {
    if (holds_layers(driver_)) break;
    tables_[kind].layer ? written.push_back(sibling(staged_.path(), kSuffixes[kind]))
                        : stale.push_back(sibling(path_, kSuffixes[kind]));
  }
  const GdalErrors errors;
  for (const auto& dataset : datasets_) {
    if (uses_transaction(*dataset)) dataset->CommitTransaction();
  }
  if (geopackage_) geopackage_->run("COMMIT");
  close();
  errors.require(!errors.failed(), "Cannot write ", path_);
  for (std::optional<GeoPackageRows>& rows : rows_) {
    if (!rows) continue;
    geopackage_->run("BEGIN");
    rows->finish();
    geopackage_->run("COMMIT");
  }
  close_rows();
  // Some drivers, such as GeoJSON's, do not notice a full disk.
  size_t readable = 0;
  for (const fs::path& file : written) readable += features_in(file);
  if (driver_->GetMetadataItem(GDAL_DCAP_OPEN) && readable < count_)
    fail("Cannot write ", path_, ": it came out incomplete, as on a full disk");
  require_distinct(staged_.destinations(), inputs);
  staged_.commit();
  for (const fs::path& file : stale) {  // which would pass for part of this output
    if (holds_hulls(file) && !is_among(file, inputs)) driver_->Delete(file.c_str());
  }
  return count_;
}

}  // namespace nephos
