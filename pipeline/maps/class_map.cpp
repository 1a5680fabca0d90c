#include "pipeline/maps/class_map.h"

#include <utility>

#include "core/text.h"
#include "geo/labels/legends.h"

namespace nephos {
namespace {

// Without a branch for each pixel, since where a run ends cannot be predicted.
template <class T>
size_t find_ends(const T* stored, const uint8_t* mask, int cols, int* ends) {
  size_t count = 0;
  for (int x = 1; x < cols; ++x) {
    ends[count] = x;
    count += (stored[x] != stored[x - 1]) | (mask && !mask[x] != !mask[x - 1]);
  }
  ends[count] = cols;
  return count + 1;
}

template <class T>
RunRows runs_of(const BandView<T>& view, const std::set<int>& only, const std::string& name) {
  const Rect rect = view.rect;
  RunRows rows{rect.y};
  std::vector<int> ends(rect.cols);
  for (int y = rect.y; y < rect.bottom(); ++y, rows.end_row()) {
    const ptrdiff_t row = rect.index(rect.x, y);
    const size_t count =
        find_ends(view.stored + row, view.mask ? view.mask + row : nullptr, rect.cols, ends.data());
    for (int x = 0; const int end : std::span(ends).first(count)) {
      const int start = std::exchange(x, end);
      const double value = view[row + start];
      if (std::isnan(value)) continue;
      if (std::abs(value) > INT32_MAX || value != int(value))
        fail(name, " holds ", value, ", so it is no class raster: classes are whole numbers");
      if (only.empty() || only.contains(int(value)))
        rows.runs.push_back({y, rect.x + start, rect.x + end, int(value)});
    }
  }
  return rows;
}

}  // namespace

ClassMap::ClassMap(Source& source, const std::optional<Threshold>& threshold)
    : source(source), threshold(threshold) {
  source.require_class_raster("; choose with a name like 'map.tif?&bands=1'");
}

std::vector<Rect> ClassMap::strips(int least_rows) const {
  return source.bounds.tiles(source.bounds.cols, greater((1 << 19) / source.bounds.cols, least_rows));
}

RunRows ClassMap::read(const Rect& part, const std::set<int>& only, Block& block) const {
  std::unique_lock lock(reading_);
  source.read(part, {1}, block);
  lock.unlock();
  if (threshold) return threshold->runs(block);
  RunRows rows;
  block.visit(1, [&](const auto& view) { rows = runs_of(view, only, source.name); });
  return rows;
}

std::string ClassMap::name_of(int code) const {
  return source.class_names.contains(code) ? source.class_names.at(code) : text(code);
}

std::vector<MapClass> ClassMap::classes(const std::set<int>& codes, const Legend& legend) const {
  std::vector<MapClass> all;
  for (const int code : codes) all.push_back({code, name_of(code)});
  Legend respelt = legend;
  respell_keys(respelt, all);
  apply_legend(respelt, all);
  for (MapClass& each : all) {
    const LegendEntry* entry = find_entry(respelt, each.name);
    if (source.class_colours.contains(each.code) && !(entry && entry->colour))
      each.colour = source.class_colours.at(each.code);
  }
  return all;
}

}  // namespace nephos
