#include <future>
#include <mutex>

#include "core/cpu_backend.h"
#include "core/hull/quickhull.h"
#include "core/hull/region_joiner.h"
#include "core/text.h"
#include "geo/place/ground.h"
#include "geo/vector/hull_writer.h"
#include "pipeline/hulls/hulls.h"
#include "pipeline/ranks/task_pool.h"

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

// Hulls on the ground, ready to write.
class Batch {
 public:
  void add(Outline& outline, const Ground& ground) {
    ring_.clear();
    outline.append_corners(ring_);
    ground.place(ring_);
    quickhull_.run(ring_, chains_);  // again, since placing may mirror, bend or round
    chains_.append_ring(hulls_.points);
    hulls_.end_group();
    rows_.push_back(
        {outline.code, outline.pixels, outline.area, measure(hulls_[rows_.size()], ground.surface())});
  }

  // Without `names`, rows have no class.
  void write(HullWriter& writer, const std::map<int, std::string>* names) const {
    HullWriter::Row row;
    for (size_t i = 0; i < rows_.size(); ++i) {
      const auto& [code, pixels, area, measures] = rows_[i];
      row.count = pixels, row.area = area, row.measures = measures;
      if (names)
        row.labels = {std::to_string(code),
                      names->contains(code) ? std::optional(names->at(code)) : std::nullopt};
      writer.write(hulls_[i], row);
    }
  }

  template <class Visit>
  void members(Visit visit) {
    visit(hulls_.points, hulls_.starts, rows_);
  }

 private:
  struct Row {
    int code;
    int64_t pixels;
    double area;
    Measures measures;
  };

  PointGroups hulls_;
  std::vector<Row> rows_;
  QuickHull quickhull_;
  Chains chains_;
  std::vector<Point> ring_;
};

// The hulls of the regions that lie within a strip, and the outlines that may go on beyond it.
Message outline_strip(const Block& block, const std::string& name, const Ground& ground,
                      const RasterHullOptions& options) {
  Batch whole;
  std::vector<Outline> pieces;
  RegionTracker tracker(
      block.rect, options.grouping, options.diagonals, [&](const Run& run) { return ground.area(run); },
      [&](Outline& outline) {
        if (options.grouping != RasterGrouping::kRegion || !outline.border.empty())
          return pieces.push_back(outline);
        if (outline.pixels >= options.min_pixels) whole.add(outline, ground);
      });
  std::vector<Run> runs;
  for (int y = block.rect.y; y < block.rect.bottom(); ++y) {
    block.visit(1, [&](const auto& view) { find_runs(view, y, options, name, runs); });
    tracker.add_row(runs);
  }
  tracker.finish();
  return Message::of(whole, pieces);
}

}  // namespace

size_t write_raster_hulls(Source& classes, const std::string& path, const RasterHullOptions& options,
                          const Team& team, const std::function<void(double)>& progress) {
  classes.require_class_raster("; choose with a name like 'map.tif?&bands=1'");
  const Ground ground(classes);
  const bool by_class = options.grouping != RasterGrouping::kAll;
  std::optional<HullWriter> writer;
  if (team.leads()) {
    writer.emplace(path, ground.crs(),
                   by_class ? std::vector<HullWriter::Column>{{"class", OFTInteger}, {"name", OFTString}}
                            : std::vector<HullWriter::Column>());
  }

  progress(0);

  // The strips are the same for any pixel type, threads and ranks, and so are the order and the sums.
  const std::vector<Rect> all =
      classes.bounds.tiles(classes.bounds.cols, greater((1 << 19) / classes.bounds.cols, 1));
  std::mutex reading;
  const auto outline = [&](size_t strip) {
    Block block;
    std::unique_lock lock(reading);
    classes.read(all[strip], {1}, block);
    lock.unlock();
    return outline_strip(block, classes.name, ground, options);
  };
  Batch batch;
  std::future<void> writing;
  RegionJoiner joiner(options.grouping, options.diagonals, [&](Outline& joined) {
    if (joined.pixels >= options.min_pixels) batch.add(joined, ground);
  });
  const auto collect = [&](size_t strip, Message result) {
    result.take(batch);
    joiner.add_strip(all[strip], result.take<std::vector<Outline>>());
    if (strip + 1 == all.size()) joiner.finish();
    if (writing.valid()) writing.get();  // one strip is written while the next is joined
    writing = std::async(std::launch::async, [&, hulls = std::move(batch)] {
      hulls.write(*writer, by_class ? &classes.class_names : nullptr);
    });
    batch = {};
    progress(double(strip + 1) / double(all.size()));
  };
  constexpr int kUsefulThreads = 6;  // more would wait for the one that reads or writes
  TaskPool{all.size(), lesser(cpu::thread_count(), kUsefulThreads), outline, collect, true}.run(team);
  if (writing.valid()) writing.get();
  return writer ? writer->commit(classes.files) : 0;
}

}  // namespace nephos
