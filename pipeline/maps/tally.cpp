#include "pipeline/maps/tally.h"

#include <unordered_map>

#include "core/text.h"

namespace nephos {
namespace {

struct StripTally {
  std::unordered_map<int, Extent> whole;
  std::unordered_map<uint64_t, Extent> zones;  // by zone, in the upper half, and class
};

}  // namespace

ZoneRuns zone_runs(std::vector<Run> runs) {
  std::ranges::stable_sort(runs, {}, &Run::y);
  return [runs = std::move(runs)](const Rect& strip) {
    return std::vector(std::ranges::lower_bound(runs, strip.y, {}, &Run::y),
                       std::ranges::lower_bound(runs, strip.bottom(), {}, &Run::y));
  };
}

Tally tally(const ClassMap& map, const Ground& ground, const ZoneRuns& zones, const Progress& progress,
            const std::function<void(const RunRows&)>& observe) {
  const auto count = [&](const Rect& strip, const RunRows& rows) {
    if (observe) observe(rows);
    StripTally found;
    Ground::Areas area(ground);
    for (const Run& run : rows.runs) found.whole[run.code].add({run.length(), area(run)});
    for (const Run& zone : zones ? zones(strip) : std::vector<Run>()) {
      for_each_part(rows.row(zone.y), zone, [&](const Run& part) {
        found.zones[uint64_t(zone.code) << 32 | uint32_t(part.code)].add({part.length(), area(part)});
      });
    }
    return found;
  };
  Tally all;
  map.scan(progress, count, [&](const StripTally& found) {
    for (const auto& [code, extent] : found.whole) all.whole[code].add(extent);
    require_few_classes(all.whole.size(), map.source.name);
    for (const auto& [key, extent] : found.zones) all.zones[int(key >> 32)][int(key)].add(extent);
  });
  return all;
}

void require_few_classes(size_t count, const std::string& raster) {
  if (count > kMaxClasses)
    fail(raster, " has more than ", kMaxClasses, " values, which is the limit: is it a map of classes?");
}

Extent total_of(const Census& census) {
  Extent total;
  for (const auto& [code, extent] : census) total.add(extent);
  return total;
}

}  // namespace nephos
