#include <unordered_map>

#include "core/cpu_backend.h"
#include "core/hull/gift_wrap.h"
#include "core/hull/sieve.h"
#include "geo/gdal_support.h"
#include "geo/place/crs.h"
#include "geo/vector/feature_reader.h"
#include "geo/vector/hull_writer.h"
#include "geo/vector/layers.h"
#include "gpu/hulls.h"
#include "pipeline/hulls/hulls.h"

namespace nephos {
namespace {

using Grouping = VectorHullOptions::Grouping;

// Appends a geometry's vertices, and adds up the area of its polygons.
class Vertices : public OGRDefaultConstGeometryVisitor {
 public:
  Vertices(std::vector<Point>& points, const Surface& surface) : points_(points), surface_(surface) {}
  using OGRDefaultConstGeometryVisitor::visit;
  void visit(const OGRPoint* point) override {
    if (!point->IsEmpty()) points_.push_back({point->getX(), point->getY()});
  }
  void visit(const OGRPolygon* polygon) override {
    for (const OGRLinearRing* ring : *polygon) {
      const size_t first = points_.size();
      visit(ring);
      if (points_.size() - first > 1 && points_.back() == points_[first]) points_.pop_back();
      std::vector<Point> whole(points_.begin() + ptrdiff_t(first), points_.end());
      bridge_date_line(whole, surface_);
      area = area.value_or(0) +
             (ring == polygon->getExteriorRing() ? 1 : -1) * std::abs(ring_area(whole, surface_));
    }
  }
  std::optional<double> area;

 private:
  std::vector<Point>& points_;
  const Surface& surface_;
};

class Collector {
 public:
  Collector(const VectorHullOptions& options, const Surface& surface)
      : options_(options), surface_(surface) {}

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
    if (added.empty() || !finite) {
      ++(finite ? empty : not_finite);
      return points_.resize(first);
    }
    const size_t group = group_of(id, value);
    owners_.resize(points_.size(), uint32_t(group));
    rows[group].count += std::ssize(added);
    if (vertices.area) rows[group].area = rows[group].area.value_or(0) + *vertices.area;
  }

  // In the order of `rows`, which is that of first appearance.
  PointGroups groups() {
    PointGroups sorted;
    for (const HullWriter::Row& row : rows) sorted.starts.push_back(sorted.starts.back() + row.count);
    if (options_.grouping == Grouping::kValue) {
      std::vector<size_t> next = sorted.starts;
      sorted.points.resize(points_.size());
      for (size_t i = 0; i < points_.size(); ++i) sorted.points[next[owners_[i]]++] = points_[i];
    } else {
      sorted.points = std::move(points_);
    }
    for (size_t group = 0; group < rows.size(); ++group) {
      bridge_date_line(std::span(sorted.points).subspan(sorted.starts[group], rows[group].count), surface_);
    }
    return sorted;
  }

  std::vector<HullWriter::Row> rows;
  size_t empty = 0, not_finite = 0;

 private:
  size_t group_of(int64_t id, std::optional<std::string_view> value) {
    const std::optional<std::string> label(value);
    const size_t group = options_.grouping == Grouping::kAll ? 0
                         : options_.grouping == Grouping::kFeature
                             ? rows.size()
                             : by_value_.try_emplace(label, rows.size()).first->second;
    if (group < rows.size()) return group;
    rows.emplace_back();
    if (options_.grouping == Grouping::kFeature) rows.back().labels.emplace_back(std::to_string(id));
    if (!options_.field.empty()) rows.back().labels.push_back(label);
    return group;
  }

  const VectorHullOptions& options_;
  Surface surface_;
  std::vector<Point> points_;
  std::vector<uint32_t> owners_;
  std::unordered_map<std::optional<std::string>, size_t> by_value_;
};

PointGroups hulls_on(Device device, const PointGroups& groups, const Log& log) {
  // Large sets are sieved, and small groups wrapped, faster than they could be uploaded. Only the sizes
  // between cost a core more than that.
  const size_t points = groups.points.size();
  const bool between =
      points > WrappedGroups::kMaxPoints * groups.size() && points < Sieve::kLeastPoints * groups.size();
  const double core_seconds = between ? 25e-9 * double(points) : 0, transfer_seconds = 14e-9 * double(points);
  PointGroups hulls;
  on_device(
      device, core_seconds - transfer_seconds * cpu::thread_count(), log,
      [&] { hulls = convex_hulls(groups); },
      [&](const std::vector<int>& /*devices*/) {
        hulls = gpu::convex_hulls(groups);
        return std::vector{0};
      });
  return hulls;
}

}  // namespace

size_t write_vector_hulls(const std::string& input, const std::string& path, const VectorHullOptions& options,
                          const Log& log) {
  const auto dataset = open_vectors(input, 0);
  std::vector<std::string> inputs = files_of(*dataset);
  inputs.push_back(input);
  require_distinct({path}, inputs);
  OGRLayer& layer = choose_layer(*dataset, options.layer, options.field);
  const int field = options.field.empty() ? -1 : field_index(layer, options.field, input);
  std::vector<HullWriter::Column> columns;
  if (options.grouping == Grouping::kFeature) columns.push_back({"feature", OFTInteger64});
  if (field >= 0) {
    const OGRFieldType type = layer.GetLayerDefn()->GetFieldDefn(field)->GetType();
    columns.push_back(
        {"value", type == OFTInteger || type == OFTInteger64 || type == OFTReal ? type : OFTString});
  }
  const std::string crs = crs_of(*dataset, layer);
  if (crs.empty()) log.warning(input + kWithoutCrs);
  HullWriter writer(path, crs, columns);

  Collector collector(options, surface_of(crs));
  for_each_feature(layer, field, std::bind_front(&Collector::add, &collector));
  if (collector.rows.empty() && collector.empty + collector.not_finite > 0)
    fail("No feature of ", input, " has a geometry with finite coordinates");
  if (collector.empty > 0) log.warning(text(collector.empty, " features have no geometry and are left out"));
  if (collector.not_finite > 0)
    log.warning(
        text(collector.not_finite, " features have coordinates that are not finite and are left out"));

  const PointGroups hulls = hulls_on(options.device, collector.groups(), log);
  for (size_t group = 0; group < hulls.size(); ++group) writer.write(hulls[group], collector.rows[group]);
  return writer.commit(inputs);
}

}  // namespace nephos
