#include "core/tracking/frame.h"

#include <cmath>

namespace nephos {
namespace {

Run moved(const Run& run, int x, int y) { return {run.y + y, run.x + x, run.end + x, run.code}; }

}  // namespace

Region::Region(std::vector<Run> ascending) : runs(std::move(ascending)) {
  for (const Run& run : runs) {
    pixels += run.length();
    centre = {centre.x + run.length() * (double(run.x) + run.end) / 2,
              centre.y + run.length() * (run.y + 0.5)};
  }
  centre = {centre.x / double(pixels), centre.y / double(pixels)};
}

int64_t Region::overlap(const Region& other, Point shift) const {
  const int x = int(std::lround(shift.x)), y = int(std::lround(shift.y));
  int64_t shared = 0;
  for (size_t i = 0, j = 0; i < runs.size() && j < other.runs.size();) {
    const Run a = moved(runs[i], x, y), b = other.runs[j];
    if (a.y == b.y) shared += greater(lesser(a.end, b.end) - greater(a.x, b.x), 0);
    ++(std::pair(a.y, a.end) < std::pair(b.y, b.end) ? i : j);
  }
  return shared;
}

Frame::Frame(std::vector<Region> all) : regions(std::move(all)) {
  std::vector<Run> runs;
  for (int i = 0; i < int(regions.size()); ++i) {
    for (const Run& run : regions[i].runs) runs.push_back({run.y, run.x, run.end, i});
  }
  sort_by_row(runs);
  for (const Run& run : runs) {
    while (rows_.bottom() < run.y) rows_.end_row();
    rows_.runs.push_back(run);
  }
  rows_.end_row();
}

std::vector<Frame::Overlap> Frame::overlaps(const Region& region, Point shift) const {
  const int x = int(std::lround(shift.x)), y = int(std::lround(shift.y));
  std::vector<Overlap> parts, sums;
  for (const Run& run : region.runs) {
    for_each_part(rows_.row(run.y + y), moved(run, x, y), [&](const Run& part) {
      if (regions[part.code].code() == run.code) parts.push_back({part.code, part.length()});
    });
  }
  std::ranges::sort(parts, {}, &Overlap::region);
  for (const Overlap& part : parts)
    sums.empty() || sums.back().region != part.region ? sums.push_back(part)
                                                      : void(sums.back().pixels += part.pixels);
  return sums;
}

}  // namespace nephos
