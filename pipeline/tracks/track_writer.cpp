#include "pipeline/tracks/track_writer.h"

#include <numbers>

#include "geo/scene/times.h"

namespace nephos {

TrackWriter::TrackWriter(VectorFile& file, const Ground& ground,
                         const std::map<int, std::string>& class_names)
    : file_(file),
      ground_(ground),
      class_names_(class_names),
      layer_(file.add_layer(kLayer, "", wkbLineString,
                            {{"track", OFTInteger64},
                             {"class", OFTInteger},
                             {"name", OFTString},
                             {"start", OFTDateTime},
                             {"end", OFTDateTime},
                             {"frames", OFTInteger},
                             {"lifetime", OFTReal},
                             {"speed", OFTReal},
                             {"direction", OFTReal},
                             {"growth", OFTReal},
                             {"max_area", OFTReal},
                             {"split_from", OFTInteger64},
                             {"merged_into", OFTInteger64}})),
      to_globe_(ground.crs(), unprojected(ground.crs())),
      globe_(surface_of(unprojected(ground.crs()))) {}

Point TrackWriter::metres_between(Point from, Point to) const {
  const Point metres = globe_.stretch((from.y + to.y) / 2);
  const double east = globe_.geographic() ? std::remainder(to.x - from.x, globe_.turn()) : to.x - from.x;
  return {east * metres.x, (to.y - from.y) * metres.y};
}

void TrackWriter::add_frame(double seconds, std::span<const Sighting> regions,
                            std::span<const Linker::Link> links) {
  std::vector<Point> positions;
  for (const Sighting& region : regions) positions.push_back(ground_.at(region.centre));
  to_globe_.apply(positions);
  for (size_t i = 0; i < regions.size(); ++i) {
    const Sighting& region = regions[i];
    const Track fresh{region, region, links[i].split_from, seconds, seconds, 0, positions[i]};
    Track& track = open_.try_emplace(links[i].track, fresh).first->second;
    const Point step = metres_between(track.position, positions[i]);
    for (Travel* travel : {&track.plain, region.cut || track.last.cut ? nullptr : &track.whole}) {
      if (travel && links[i].plain && std::isfinite(step.x))
        *travel = {{travel->metres.x + step.x, travel->metres.y + step.y},
                   travel->seconds + seconds - track.end};
    }
    track.last = region, track.end = seconds, track.position = positions[i];
    track.largest = greater(track.largest, region.area);
    track.line.push_back(ground_.at(region.centre));
  }
}

void TrackWriter::write(std::span<const Linker::End> ended) {
  const auto track_or_null = [](int64_t number) { return number > 0 ? FieldValue(number) : FieldValue(); };
  for (const auto [number, merged_into] : ended) {
    Track track = std::move(open_.extract(number).mapped());
    const int64_t frames = std::ssize(track.line);
    // A line of no length is invalid.
    if (std::ranges::count(track.line, track.line.front()) == frames)
      track.line.push_back(ground_.at({track.last.centre.x + 1e-3, track.last.centre.y}));
    Geometries line;
    line.add_line(track.line);
    // A merge, a split or the image's edge moves the centre, and not the cloud.
    const auto [metres, seconds] = track.whole.seconds > 0 ? track.whole : track.plain;
    const double speed = std::hypot(metres.x, metres.y) / seconds, lifetime = track.end - track.start;
    const double direction = std::fmod(std::atan2(metres.x, metres.y) * 180 / std::numbers::pi + 360, 360);
    const int code = track.first.code;
    file_.write(line[0],
                std::vector<FieldValue>{
                    number, int64_t{code},
                    class_names_.contains(code) ? FieldValue(class_names_.at(code)) : FieldValue(),
                    timestamp(track.start), timestamp(track.end), frames, lifetime, finite_or_null(speed),
                    finite_or_null(speed > 0 ? direction : NAN),
                    finite_or_null((track.last.area - track.first.area) / lifetime), track.largest,
                    track_or_null(track.split_from), track_or_null(merged_into)},
                layer_);
    ++count_;
  }
}

}  // namespace nephos
