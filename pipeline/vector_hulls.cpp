#include <unordered_map>

#include "geo/gdal_support.h"
#include "geo/place/map_scale.h"
#include "geo/vector/feature_reader.h"
#include "geo/vector/layers.h"
#include "geo/vector/outline_writer.h"
#include "geo/vector/vertices.h"
#include "gpu/hulls.h"
#include "pipeline/vector_hulls.h"

namespace nephos {
namespace {

using Grouping = VectorHullOptions::Grouping;

class Collector {
 public:
  // If `on_earth`, features with coordinates that no place has are left out.
  Collector(const std::string& file, const VectorHullOptions& options, const Surface& surface, bool on_earth)
      : file_(file), options_(options), surface_(surface), on_earth_(on_earth) {}

  void add(int64_t id, const OGRGeometry* geometry, std::optional<std::string_view> value) {
    const size_t first = points_.size();
    Vertices vertices(points_, surface_);
    if (geometry)
      geometry->hasCurveGeometry()
          ? std::unique_ptr<OGRGeometry>(geometry->getLinearGeometry())->accept(&vertices)
          : geometry->accept(&vertices);
    const auto added = std::span(points_).subspan(first);
    const bool finite = std::ranges::all_of(
        added, [](Point point) { return std::isfinite(point.x) && std::isfinite(point.y); });
    if (added.empty() || !finite ||
        !std::ranges::all_of(added, [&](Point point) { return is_possible(point); })) {
      ++(added.empty() ? empty : finite ? impossible : not_finite);
      return points_.resize(first);
    }
    const size_t group = group_of(id, value);
    ++kept;
    if (!vertices.spans.empty()) std::ranges::copy(vertices.spans, std::back_inserter(spans_[group]));
    owners_.resize(points_.size(), uint32_t(group));
    rows[group].count += std::ssize(added);
    if (vertices.area) rows[group].area = rows[group].area.value_or(0) + *vertices.area;
  }

  // In the order of `rows`, which is that of first appearance.
  PointGroups groups() {
    PointGroups sorted;
    for (const OutlineWriter::Row& row : rows) sorted.starts.push_back(sorted.starts.back() + row.count);
    if (options_.grouping == Grouping::kValue) {
      std::vector<size_t> next = sorted.starts;
      sorted.points.resize(points_.size());
      for (size_t i = 0; i < points_.size(); ++i) sorted.points[next[owners_[i]]++] = points_[i];
    } else {
      sorted.points = std::move(points_);
    }
    if (surface_.geographic()) return on_a_plane(sorted);
    return sorted;
  }

  std::vector<OutlineWriter::Row> rows;
  size_t kept = 0, empty = 0, not_finite = 0, impossible = 0;

 private:
  bool is_possible(Point point) const {
    if (!on_earth_ || !surface_.geographic()) return true;
    // Rounding can put a pole a hair too far.
    return std::abs(point.x) <= 1.5 * turn_ && std::abs(point.y) <= turn_ / 4 * (1 + 1e-6);
  }

  PointGroups on_a_plane(PointGroups& groups) {
    PointGroups laid;
    points_ = {}, owners_ = {};
    laid.points.reserve(groups.points.size());
    for (size_t group = 0; group < groups.size(); ++group) {
      const auto points = std::span(groups.points).subspan(groups.starts[group], rows[group].count);
      const std::vector<Point> cap = polar_cap(points, surface_);
      const auto spans = spans_.find(group);
      if (cap.empty())
        bridge_seam(points, surface_, spans == spans_.end() ? std::vector<LongitudeSpan>() : spans->second);
      laid.points.insert(laid.points.end(), points.begin(), points.end());
      laid.points.insert(laid.points.end(), cap.begin(), cap.end());
      laid.end_group();
    }
    return laid;
  }

  size_t group_of(int64_t id, std::optional<std::string_view> value) {
    const std::optional<std::string> label(value);
    const size_t group = options_.grouping == Grouping::kAll ? 0
                         : options_.grouping == Grouping::kFeature
                             ? rows.size()
                             : by_value_.try_emplace(label, rows.size()).first->second;
    if (group < rows.size()) return group;
    rows.emplace_back();
    if (options_.grouping == Grouping::kFeature) rows.back().labels.emplace_back(id);
    if (label) require_utf8(*label, file_);
    if (!options_.field.empty()) rows.back().labels.push_back(label ? FieldValue(*label) : FieldValue());
    return group;
  }

  const std::string& file_;
  const VectorHullOptions& options_;
  const Surface& surface_;
  double turn_ = surface_.turn();
  bool on_earth_;
  std::unordered_map<size_t, std::vector<LongitudeSpan>> spans_;  // by group
  std::vector<Point> points_;
  std::vector<uint32_t> owners_;
  std::unordered_map<std::optional<std::string>, size_t> by_value_;
};

// Values are grouped as text.
void convert(FieldValue& value, OGRFieldType type) {
  const auto* words = std::get_if<std::string>(&value);
  if (words && type != OFTString)
    value = type == OFTReal ? FieldValue(CPLAtof(words->c_str()))
                            : FieldValue(int64_t(CPLAtoGIntBig(words->c_str())));
}

PointGroups hulls_on(Device device, const PointGroups& groups, const Log& log) {
  constexpr double kSecondsToGain = 0;  // one core hulls points faster than they could be uploaded
  PointGroups hulls;
  on_device(
      {device, Team(), log}, kSecondsToGain, [&] { hulls = convex_hulls(groups); },
      [&](const std::vector<int>& /*devices*/) {
        hulls = gpu::convex_hulls(groups);
        return std::vector{0};
      });
  return hulls;
}

}  // namespace

size_t write_vector_hulls(const std::string& input, const std::string& path, const VectorHullOptions& options,
                          const Log& log) {
  const auto dataset = open_vectors(input);
  std::vector<std::string> inputs = files_of(*dataset);
  inputs.push_back(input);
  require_distinct({path}, inputs);
  const std::vector<OGRLayer*> layers = choose_layers(*dataset, options.layer, options.field);
  OGRLayer& layer = *layers.front();
  const auto field_of = [&](OGRLayer& of) {
    return options.field.empty() ? -1 : field_index(of, options.field, input);
  };
  const int field = field_of(layer);
  std::vector<VectorFile::Column> columns;
  if (options.grouping == Grouping::kFeature) columns.push_back({"feature", OFTInteger64});
  if (field >= 0) {
    const OGRFieldType type = layer.GetLayerDefn()->GetFieldDefn(field)->GetType();
    columns.push_back(
        {"value", type == OFTInteger || type == OFTInteger64 || type == OFTReal ? type : OFTString});
  }
  const std::string crs = crs_of(*dataset, layer);
  if (crs.empty()) log.warning(input + kWithoutCrs);
  OutlineWriter writer(path, crs, {"hulls"}, wkbPolygon, columns);

  Surface surface = ground_surface(crs, MapScale::of(crs));
  const auto collect = [&](bool on_earth) {
    Collector all(input, options, surface, on_earth);
    for (OGRLayer* each : layers)
      for_each_feature(*each, field_of(*each), std::bind_front(&Collector::add, &all));
    return all;
  };
  Collector first = collect(!crs.empty());
  const bool wrong_crs = first.impossible > 0 && first.impossible >= first.kept;
  if (wrong_crs) {
    log.warning(text(
        "Most of ", input,
        " lies where its CRS has no place, so the hulls have no lengths or areas: give it its true CRS"));
    surface = {NAN};
  }
  Collector collector = wrong_crs ? collect(false) : std::move(first);
  if (collector.impossible > 0)
    log.warning(
        text(collector.impossible, " features have coordinates that no place on Earth has and are left out"));
  if (collector.rows.empty() && collector.empty + collector.not_finite > 0)
    fail("No feature of ", input, " has a geometry with finite coordinates");
  if (collector.empty > 0) log.warning(text(collector.empty, " features have no geometry and are left out"));
  if (collector.not_finite > 0)
    log.warning(
        text(collector.not_finite, " features have coordinates that are not finite and are left out"));

  const PointGroups hulls = hulls_on(options.device, collector.groups(), log);
  Geometries geometry;
  for (size_t group = 0; group < hulls.size(); ++group) {
    OutlineWriter::Row& row = collector.rows[group];
    row.measures = measure(hulls[group], surface);
    if (field >= 0) convert(row.labels.back(), columns.back().type);
    geometry.clear(), geometry.add(hulls[group]);
    writer.write(geometry[0], row);
  }
  return writer.commit(inputs);
}

}  // namespace nephos
