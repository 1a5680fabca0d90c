#include "geo/vector/vector_file.h"

#include "geo/gdal_support.h"
#include "geo/output/drivers.h"
#include "geo/output/replacing.h"
#include "geo/place/crs.h"
#include "geo/vector/table.h"

namespace nephos {
namespace {

namespace fs = std::filesystem;

bool is(const GDALDriver* driver, std::string_view name) { return name == driver->GetDescription(); }

fs::path with_suffix(const fs::path& file, const char* suffix) {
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

void set_field(OGRFeature& feature, int field, const FieldValue& value, const GDALDriver* driver) {
  if (const auto* whole = std::get_if<int64_t>(&value)) return feature.SetField(field, GIntBig(*whole));
  if (const auto* real = std::get_if<double>(&value)) {
    if (feature.GetFieldDefnRef(field)->GetType() != OFTString) return feature.SetField(field, *real);
    std::array<char, 32> digits{};
    std::to_chars(digits.begin(), digits.end(), *real, std::chars_format::general, 15);
    return feature.SetField(field, digits.data());
  }
  if (const auto* bytes = std::get_if<std::vector<uint8_t>>(&value))
    return feature.SetField(field, int(bytes->size()), bytes->data());
  const auto* words = std::get_if<std::string>(&value);
  if (!words) return feature.SetFieldNull(field);
  // A spreadsheet would run text that starts like a formula.
  const bool formula =
      words->find_first_of("=+-@\t\r") == 0 && is(driver, "CSV") && !parse_number<double>(*words);
  feature.SetField(field, formula ? text("'", *words).c_str() : words->c_str());
}

}  // namespace

bool is_spreadsheet(const std::string& path) {
  const std::string extension = lower_case(fs::path(path).extension().string());
  return is_table(path) || extension == ".xlsx" || extension == ".ods" || extension == ".dbf";
}

void VectorFile::require_place(const std::string& path, const std::vector<std::string>& layers,
                               const std::string& crs) {
  driver_for(path, GDAL_DCAP_VECTOR);
  require_no_other_layers(path, layers);
  if (is_table(path) && !same_crs(crs_beside(path), crs))
    fail("The .prj file beside ", path, " would give the ", layers.front(),
         " a wrong CRS: remove it, or choose another name");
}

VectorFile::VectorFile(const std::string& path, const std::string& crs,
                       const std::vector<std::string>& layers, OGRwkbGeometryType type,
                       const std::vector<Column>& columns)
    : path_(path), driver_(driver_for(path, GDAL_DCAP_VECTOR)), staged_(path), crs_(crs.c_str()) {
  require_place(path, layers, crs);
  if (type == wkbNone && EQUAL(CPLGetExtension(path.c_str()), "shp"))
    fail("This table has no geometries, so ", path, " cannot be a shapefile: end it in .csv or .gpkg");
  crs_.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
  add_layer(layers.front(), "", type, columns);
}

VectorFile::~VectorFile() {
  for (Table& table : tables_) table.direct.reset();
  geopackage_.reset();  // or GDAL would wait for its lock
  const GdalErrors quiet;
  close_datasets();
}

void VectorFile::close_datasets() {
  for (Table& table : tables_) table.feature.reset();
  datasets_.clear();
}

// A shapefile's "layers" are files beside it, which are named here.
bool VectorFile::holds_layers() const {
  return is(driver_, "GPKG") || is(driver_, "SQLite") ||
         (driver_->GetMetadataItem(GDAL_DCAP_MULTIPLE_VECTOR_LAYERS) && !is(driver_, "ESRI Shapefile"));
}

fs::path VectorFile::sibling(const char* suffix) const { return with_suffix(path_, suffix); }

size_t VectorFile::add_layer(const std::string& name, const char* suffix, OGRwkbGeometryType type,
                             const std::vector<Column>& columns) {
  const GdalErrors errors;
  // Nothing reads the file before it is whole, so SQLite need keep no journal. Rows are only appended, which
  // large pages suit.
  const CPLConfigOptionSetter no_journal("OGR_SQLITE_JOURNAL", "OFF", true),
      no_waiting("OGR_SQLITE_SYNCHRONOUS", "OFF", true), pages("OGR_SQLITE_PRAGMA", "page_size=16384", true);
  const bool spatial = type != wkbNone, direct = spatial && is(driver_, "GPKG");
  if (datasets_.empty() || !holds_layers()) {
    files_.push_back(with_suffix(staged_.path(), suffix));
    datasets_.emplace_back(driver_->Create(files_.back().c_str(), 0, 0, 0, GDT_Unknown, nullptr));
    errors.require(datasets_.back() != nullptr, "Cannot write ", path_);
    if (!direct && datasets_.back()->TestCapability(ODsCTransactions)) datasets_.back()->StartTransaction();
  }
  if (geopackage_) geopackage_->run("COMMIT");
  CPLStringList options;
  if (is(driver_, "CSV") && spatial)
    options.SetNameValue("GEOMETRY", type == wkbPoint && suffix[0] == 0 ? "AS_XY" : "AS_WKT");
  if (is(driver_, "CSV") && !spatial)
    options.SetNameValue("STRING_QUOTING", "IF_NEEDED");  // not whole numbers
  if (is(driver_, "ESRI Shapefile")) options.SetNameValue("ENCODING", "UTF-8");
  for (const Column& column : columns) {  // A GeoPackage's own two columns make way.
    if (is(driver_, "GPKG") && EQUAL(column.name.c_str(), "fid")) options.SetNameValue("FID", "gpkg_fid");
    if (is(driver_, "GPKG") && EQUAL(column.name.c_str(), "geom"))
      options.SetNameValue("GEOMETRY_NAME", "gpkg_geom");
  }
  OGRLayer* layer =
      datasets_.back()->CreateLayer(name.c_str(), crs_.IsEmpty() ? nullptr : &crs_, type, options.List());
  errors.require(layer != nullptr, "Cannot write ", path_);
  if (spatial && layer->GetLayerDefn()->GetGeomFieldCount() == 0)
    fail("Cannot write ", path_, ": its format holds no geometries");

  const CPLStringList types(CSLTokenizeString(driver_->GetMetadataItem(GDAL_DMD_CREATIONFIELDDATATYPES)));
  for (const Column& column : columns) {
    const bool too_wide = column.type == OFTInteger64 && types.FindString("Integer64") < 0;
    // The digits are those that GDAL would write, only sooner.
    const bool as_text =
        column.type == OFTReal && column.subtype == OFSTNone && is(driver_, "CSV") && !spatial;
    OGRFieldDefn field(column.name.c_str(), as_text ? OFTString : too_wide ? OFTReal : column.type);
    field.SetSubType(column.subtype);
    errors.require(layer->CreateField(&field) == OGRERR_NONE, "Cannot write ", path_);
  }
  Table& table = tables_.emplace_back();
  table.layer = layer;
  table.feature.reset(OGRFeature::CreateFeature(layer->GetLayerDefn()));
  if (direct) {
    if (!geopackage_) geopackage_.emplace(staged_.path(), path_);
    table.direct.emplace(*datasets_.back(), *layer, *geopackage_);
    geopackage_->run("BEGIN");
  }
  errors.require(!errors.failed(), "Cannot write ", path_);
  return tables_.size() - 1;
}

void VectorFile::write(const Wkb& geometry, std::span<const FieldValue> values, size_t layer,
                       std::optional<int64_t> id) {
  ++rows_;
  Table& table = tables_[layer];
  if (table.direct) return table.direct->add(geometry, values, id);
  const GdalErrors errors;
  OGRGeometry* parsed = nullptr;
  if (!geometry.bytes.empty())
    OGRGeometryFactory::createFromWkb(geometry.bytes.data(), nullptr, &parsed, geometry.bytes.size());
  OGRFeature& feature = *table.feature;
  feature.SetGeometryDirectly(parsed);
  // Some drivers put fields of their own first.
  for (int field = feature.GetFieldCount() - int(values.size()); const FieldValue& value : values)
    set_field(feature, field++, value, driver_);
  feature.SetFID(OGRNullFID);
  errors.require(table.layer->CreateFeature(&feature) == OGRERR_NONE, "Cannot write ", path_);
}

void VectorFile::describe(const std::map<std::string, std::string>& items) {
  for (const auto& [key, value] : items) {
    if (is(driver_, "GPKG")) tables_.front().layer->SetMetadataItem(key.c_str(), value.c_str());
  }
}

const StagedFile& VectorFile::close() {
  const GdalErrors errors;
  for (const auto& dataset : datasets_) {
    if (!geopackage_ && dataset->TestCapability(ODsCTransactions)) dataset->CommitTransaction();
  }
  if (geopackage_) geopackage_->run("COMMIT");
  close_datasets();
  errors.require(!errors.failed(), "Cannot write ", path_);
  for (Table& table : tables_) {
    if (!table.direct) continue;
    geopackage_->run("BEGIN");
    table.direct->finish();
    geopackage_->run("COMMIT");
    table.direct.reset();
  }
  geopackage_.reset();
  // Some drivers, such as GeoJSON's, do not notice a full disk.
  size_t readable = 0;
  for (const std::string& file : files_) readable += features_in(file);
  if (driver_->GetMetadataItem(GDAL_DCAP_OPEN) && readable < rows_)
    fail("Cannot write ", path_, ": it came out incomplete, as on a full disk");
  return staged_;
}

}  // namespace nephos
