#include "pipeline/tracks/tracking.h"

#include "core/text.h"
#include "geo/scene/times.h"
#include "pipeline/regions/outline_batch.h"
#include "pipeline/regions/strip_reader.h"
#include "pipeline/tracks/track_writer.h"

namespace nephos {
namespace {

struct Moment {
  double seconds;
  size_t map;
};

std::vector<Moment> in_order(const MapSeries& maps) {
  if (maps.size() < 2) fail("Tracking needs two frames or more");
  std::vector<Moment> moments;
  for (size_t i = 0; i < maps.size(); ++i) {
    if (maps.times[i].empty())
      fail("Cannot tell the time of ", maps.given[i],
           ": put it into the name, as in frame_20180601T0715.tif");
    moments.push_back({seconds_of(maps.times[i]), i});
  }
  std::ranges::stable_sort(moments, {}, &Moment::seconds);
  if (const auto same = std::ranges::adjacent_find(moments, {}, &Moment::seconds); same != moments.end())
    fail(maps.given[same[0].map], " and ", maps.given[same[1].map], " have the same time, ",
         maps.times[same->map], ": give each its own, as in frame_20180601T0715.tif");
  return moments;
}

// The lower median, so that of three frames with one missing it is the shorter.
double usual_step(const std::vector<Moment>& moments) {
  std::vector<double> steps;
  for (size_t i = 1; i < moments.size(); ++i) steps.push_back(moments[i].seconds - moments[i - 1].seconds);
  std::ranges::sort(steps);
  return steps[(steps.size() - 1) / 2];
}

// All three are in the same order.
struct Found {
  Frame frame;
  OutlineBatch hulls;
  std::vector<TrackWriter::Sighting> sightings;
};

Found find_regions(Source& source, const Ground& ground, const OutlineOptions& options) {
  const ClassMap map(source, options.threshold);
  StripReader reader(map, ground);
  std::vector<Region> regions;
  OutlineBatch hulls;
  std::vector<TrackWriter::Sighting> sightings;
  RegionTracker tracker(source.bounds, RasterGrouping::kRegion, options.diagonals, true, std::ref(reader),
                        [&](Outline& outline) {
                          if (outline.pixels < options.min_pixels) return;
                          hulls.add(outline, ground, options);
                          sort_by_row(outline.runs);
                          const bool cut = !outline.border.empty() ||
                                           std::ranges::any_of(outline.runs, [&](const Run& run) {
                                             return run.x == 0 || run.end == source.bounds.cols;
                                           });
                          sightings.push_back({outline.code, regions.emplace_back(outline.runs).centre,
                                               outline.totals.area, cut});
                        });
  for (const Rect& strip : map.strips()) {
    const RunRows rows = reader.read(strip, options.classes);
    for (int y = strip.y; y < strip.bottom(); ++y) tracker.add_row(rows.row(y));
  }
  tracker.finish();
  return {Frame(std::move(regions)), std::move(hulls), std::move(sightings)};
}

}  // namespace

std::string write_tracks(const MapSeries& maps, const std::string& path, const OutlineOptions& options,
                         const Linker::Options& linking, const Log& log, const Progress& progress) {
  const std::vector<Moment> moments = in_order(maps);
  const double step = usual_step(moments);
  std::vector<std::string> after_pauses;
  for (size_t i = 1; i < moments.size(); ++i) {
    if (moments[i].seconds - moments[i - 1].seconds > linking.longest_wait() * step)
      after_pauses.push_back(maps.given[moments[i].map]);
  }
  if (!after_pauses.empty())
    log.warning(text("Frames are usually ", step / 60,
                     " minutes apart. More are missing than -gap allows before ", listed(after_pauses),
                     ", so all tracks start anew there"));

  const Ground ground(*maps.open(0));
  std::vector<VectorFile::Column> columns = OutlineBatch::columns(options);
  columns.insert(columns.end(), {{"frame", OFTInteger}, {"time", OFTDateTime}, {"track", OFTInteger64}});
  OutlineWriter writer(path, ground.crs(), {"regions", TrackWriter::kLayer}, wkbPolygon, columns);
  TrackWriter tracks(writer.file(), ground, maps.class_names);
  Linker linker(linking);
  maps.for_each(
      progress,
      [&](size_t i, const Progress& /*within*/) {
        return find_regions(*maps.open(moments[i].map), ground, options);
      },
      [&](size_t i, Found& found) {
        const double seconds = moments[i].seconds;
        const Linker::Step linked = linker.add(std::move(found.frame), (seconds - moments[0].seconds) / step);
        const std::string time = timestamp(seconds);
        found.hulls.write(writer, options, maps.class_names,
                          [&](size_t row, std::vector<FieldValue>& values) {
                            values.insert(values.end(), {int64_t(i), time, linked.links[row].track});
                          });
        tracks.add_frame(seconds, found.sightings, linked.links);
        tracks.write(linked.ended);
        progress(double(i + 1) / double(moments.size()));
      });
  tracks.write(linker.finish());
  return text(writer.commit(maps.files) - tracks.count(), " regions in ", tracks.count(), " tracks are in ",
              path);
}

}  // namespace nephos
