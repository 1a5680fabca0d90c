#include "pipeline/regions/outline_batch.h"

#include "geo/vector/concave_hull.h"

namespace nephos {

void OutlineBatch::add(Outline& outline, const Ground& ground, const OutlineOptions& options) {
  ring_.clear();
  outline.append_corners(ring_);
  ground.place(ring_);
  quickhull_.run(ring_, chains_);  // again, since placing may mirror, bend or round
  ring_.clear();
  chains_.append_ring(ring_);
  rows_.push_back({outline.code, outline.pixels, outline.totals, measure(ring_, ground.surface())});
  if (!options.polygons) return geometries_.add(ring_);

  find_polygons(outline, ground, *options.polygons);
  geometries_.add(polygons_);
  rows_.back().measures.perimeter = perimeter_of(polygons_.rings, ground.surface());
  rows_.back().measures.centroid = centroid_of(polygons_.rings);
}

void OutlineBatch::find_polygons(Outline& outline, const Ground& ground,
                                 const OutlineOptions::Polygons& options) {
  std::vector<Corner>& vertices = outline.vertices;
  vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());
  tracer_.trace(outline.runs, vertices, polygons_);
  if (options.concave) make_concave_hull(polygons_, *options.concave);
  PointGroups& rings = polygons_.rings;
  for (Point& point : rings.points) point = ground.at(point);
  if (ring_area(rings[0], {}) > 0) return;
  for (size_t ring = 0; ring < rings.size(); ++ring)  // the map is not north up
    std::reverse(rings.points.data() + rings.starts[ring], rings.points.data() + rings.starts[ring + 1]);
}

std::vector<VectorFile::Column> OutlineBatch::columns(const OutlineOptions& options) {
  std::vector<VectorFile::Column> all;
  if (options.grouping != RasterGrouping::kAll) all = {{"class", OFTInteger}, {"name", OFTString}};
  if (options.threshold) all.insert(all.end(), {{"mean", OFTReal}, {"extreme", OFTReal}});
  return all;
}

void OutlineBatch::write(OutlineWriter& writer, const OutlineOptions& options,
                         const std::map<int, std::string>& names,
                         const std::function<void(size_t, std::vector<FieldValue>&)>& more) const {
  OutlineWriter::Row row;
  for (size_t i = 0; i < rows_.size(); ++i, row.labels.clear()) {
    const auto& [code, pixels, totals, measures] = rows_[i];
    row.count = pixels, row.area = totals.area, row.measures = measures;
    if (options.grouping != RasterGrouping::kAll)
      row.labels = {int64_t{code}, names.contains(code) ? FieldValue(names.at(code)) : FieldValue()};
    if (options.threshold)
      row.labels.insert(row.labels.end(), {totals.sum / double(pixels), options.threshold->extreme(totals)});
    if (more) more(i, row.labels);
    writer.write(geometries_[i], row);
  }
}

}  // namespace nephos
