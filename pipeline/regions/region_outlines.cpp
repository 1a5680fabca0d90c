#include "pipeline/regions/region_outlines.h"

#include <future>

#include "core/cpu_backend.h"
#include "core/regions/region_joiner.h"
#include "core/regions/simplify.h"
#include "pipeline/ranks/task_pool.h"
#include "pipeline/regions/outline_batch.h"
#include "pipeline/regions/strip_reader.h"

namespace nephos {
namespace {

// The regions that lie within a strip, and the outlines that may go on beyond it.
Message outline_strip(const ClassMap& map, const Rect& strip, const Ground& ground,
                      const OutlineOptions& options) {
  StripReader reader(map, ground);
  const RunRows rows = reader.read(strip.padded({0, options.polygons ? 1 : 0}), options.classes);
  std::optional<Borders> borders;
  if (options.polygons) {
    borders.emplace(rows, strip, ground.bend_spacing());
    if (options.polygons->tolerance > 0) simplify(*borders, options.polygons->tolerance);
  }
  OutlineBatch whole;
  std::vector<Outline> pieces;
  RegionTracker tracker(strip, options.grouping, options.diagonals, borders.has_value(), std::ref(reader),
                        [&](Outline& outline) {
                          if (borders) {
                            sort_by_row(outline.runs);
                            collect_vertices(outline.runs, *borders, outline.vertices);
                          }
                          if (options.grouping != RasterGrouping::kRegion || !outline.border.empty())
                            return pieces.push_back(outline);
                          if (outline.pixels >= options.min_pixels) whole.add(outline, ground, options);
                        });
  for (int y = strip.y; y < strip.bottom(); ++y) tracker.add_row(rows.row(y));
  tracker.finish();
  return Message::of(whole, pieces);
}

}  // namespace

size_t write_outlines(Source& classes, const std::string& path, const OutlineOptions& options,
                      const Team& team, const Progress& progress) {
  const ClassMap map(classes, options.threshold);
  const Ground ground(classes);
  std::optional<OutlineWriter> writer;
  if (team.leads()) {
    writer.emplace(path, ground.crs(), std::vector<std::string>{options.polygons ? "regions" : "hulls"},
                   options.polygons ? wkbMultiPolygon : wkbPolygon, OutlineBatch::columns(options));
  }

  progress(0);

  constexpr int kLeastRowsToSimplify = 256;  // since borders keep a vertex at every seam
  const std::vector<Rect> all =
      map.strips(options.polygons && options.polygons->tolerance > 0 ? kLeastRowsToSimplify : 1);
  const auto outline = [&](size_t strip) { return outline_strip(map, all[strip], ground, options); };
  OutlineBatch batch;
  std::future<void> writing;
  RegionJoiner joiner(options.grouping, options.diagonals, [&](Outline& joined) {
    sort_by_row(joined.runs), sort_by_row(joined.vertices);
    if (joined.pixels >= options.min_pixels) batch.add(joined, ground, options);
  });
  const auto collect = [&](size_t strip, Message result) {
    result.take(batch);
    joiner.add_strip(all[strip], result.take<std::vector<Outline>>());
    if (strip + 1 == all.size()) joiner.finish();
    if (writing.valid()) writing.get();  // one strip is written while the next is joined
    writing = std::async(std::launch::async,
                         [&, rows = std::move(batch)] { rows.write(*writer, options, classes.class_names); });
    batch = {};
    progress(double(strip + 1) / double(all.size()));
  };
  constexpr int kUsefulThreads = 6;  // more would wait for the one that reads or writes
  TaskPool{all.size(), lesser(cpu::thread_count(), kUsefulThreads), outline, collect, true}.run(team);
  if (writing.valid()) writing.get();
  return writer ? writer->commit(classes.files) : 0;
}

}  // namespace nephos
