#include <future>
#include <utility>

#include "core/hull/quickhull.h"
#include "core/text.h"
#include "otb-module/hulls/ground.h"
#include "otb-module/hulls/hull_writer.h"
#include "otb-module/hulls/hulls.h"

namespace nephos {
namespace {

template <class T>
void find_runs(const BandView<T>& view, int y, const RasterHullOptions& options, const std::string& name,
               std::vector<Run>& runs) {
  runs.clear();
  const ptrdiff_t row = view.rect.index(0, y);
  const T* stored = view.stored + row;
  for (int x = 0, end = 1; x < view.rect.cols; x = end++) {
    while (end < view.rect.cols && stored[end] == stored[x] &&
           (!view.mask || !view.mask[row + end] == !view.mask[row + x]))
      ++end;
    const double value = view[row + x];
    if (std::isnan(value)) continue;
    if (std::abs(value) > INT32_MAX || value != int(value))
      fail(name, " holds ", value, ", so it is no class raster: classes are whole numbers");
    if (options.classes.empty() || options.classes.contains(int(value)))
      runs.push_back({y, x, end, int(value)});
  }
}

struct Batch {
  PointGroups hulls;
  std::vector<HullWriter::Row> rows;
};

}  // namespace

size_t write_raster_hulls(Source& classes, const std::string& path, const RasterHullOptions& options,
                          const std::function<void(double)>& progress) {
  if (classes.band_count - classes.alpha_bands > 1) {
    fail("A class raster has one band, but ", classes.name, " has ", classes.band_count,
         "; choose with a name like 'map.tif?&bands=1'");
  }
  require_distinct({path}, classes.files);
  const Ground ground(classes);
  const bool by_class = options.grouping != RasterGrouping::kAll;
  HullWriter writer(path, ground.crs(),
                    by_class ? std::vector<HullWriter::Column>{{"class", OFTInteger}, {"name", OFTString}}
                             : std::vector<HullWriter::Column>());

  Batch batch;
  QuickHull quickhull;
  Chains chains;
  std::vector<Point> ring;
  const auto done = [&](Outline& outline) {
    if (outline.pixels < options.min_pixels) return;
    ring.clear();
    outline.append_corners(ring);
    ground.place(ring);
    quickhull.run(ring, chains);  // again, since placing may mirror, bend or round
    chains.append_ring(batch.hulls.points);
    batch.hulls.end_group();
    const auto name = classes.class_names.find(outline.code);
    batch.rows.push_back({{}, outline.pixels, outline.area});
    if (by_class)
      batch.rows.back().labels = {std::to_string(outline.code), name == classes.class_names.end()
                                                                    ? std::nullopt
                                                                    : std::optional(name->second)};
  };
  RegionTracker tracker(
      options.grouping, options.diagonals, [&](const Run& run) { return ground.area(run); }, done);

  // One strip's hulls are written while the next strip's are found.
  std::future<void> writing;
  const auto flush = [&] {
    if (writing.valid()) writing.get();
    writing = std::async(std::launch::async, [&writer, full = std::exchange(batch, {})] {
      for (size_t i = 0; i < full.rows.size(); ++i) writer.write(full.hulls[i], full.rows[i]);
    });
  };
  Block block;
  std::vector<Run> runs;
  for (const Rect& strip : strips(classes, {1}, size_t{1} << 20)) {
    classes.read(strip, {1}, block);
    for (int y = strip.y; y < strip.bottom(); ++y) {
      block.visit(1, [&](const auto& view) { find_runs(view, y, options, classes.name, runs); });
      tracker.add_row(runs);
    }
    if (strip.bottom() == classes.bounds.rows) tracker.finish();
    flush();
    progress(double(strip.bottom()) / classes.bounds.rows);
  }
  writing.get();
  return writer.commit(classes.files);
}

}  // namespace nephos
