#include "pipeline/regions/sieved_map.h"

#include <unordered_set>

#include "core/regions/sieve.h"
#include "core/text.h"
#include "geo/scene/open_source.h"

namespace nephos {
namespace {

constexpr int kTileSide = 256;

// A class map with the original's legend, or floats if its codes do not fit one.
Layer layer_like(const ClassMap& map, const Progress& progress) {
  std::set<int> codes;
  const auto find_codes = [](const Rect& /*strip*/, const RunRows& rows) {
    std::unordered_set<int> found;
    for (const Run& run : rows.runs) found.insert(run.code);
    return found;
  };
  map.scan(progress, find_codes,
           [&](const std::unordered_set<int>& found) { codes.insert(found.begin(), found.end()); });
  for (const auto& [code, name] : map.source.class_names) codes.insert(code);

  Layer layer{{"class"}, {}, NAN, {}};
  constexpr int kLargestExactFloat = 1 << 24;
  if (codes.empty()) return layer;
  const int lowest = *codes.begin(), highest = *codes.rbegin();
  if (greater(-lowest, highest) > kLargestExactFloat)
    fail("-minsize takes codes up to ", kLargestExactFloat, ", but ", map.source.name, " has ",
         -lowest > highest ? lowest : highest);
  if (lowest < 0 || highest > kMaxClassCode || codes.size() > kMaxClasses + 1) return layer;
  layer.legend = map.classes(codes);
  for (MapClass& each : layer.legend) each.name = map.source.class_names.contains(each.code) ? each.name : "";
  layer.nodata = lowest > 0 ? 0 : highest < UINT8_MAX ? UINT8_MAX : UINT16_MAX;
  return layer;
}

// Gathers rows into those of the file's blocks.
class RowWriter {
 public:
  RowWriter(const Layer& layer, Sink& sink, const Rect& bounds)
      : layer_(layer), sink_(sink), bounds_(bounds) {}

  void write(const RunRows& rows) {
    for (int y = rows.top; y < rows.bottom(); ++y) {
      const int height = sink_.block().rows;
      const Rect part = Rect{0, y / height * height, bounds_.cols, height}.cropped(bounds_);
      const LayerPixels pixels = buffer_.reserve(layer_, part.area());
      const auto paint = [&]<class T>(std::span<T> all) {
        T* const row = &all[part.index(0, y)];
        std::fill_n(row, part.cols, T(layer_.nodata));
        for (const Run& run : rows.row(y)) std::fill_n(row + run.x, run.length(), T(run.code));
      };
      layer_.is_class_map() ? paint(pixels.codes) : paint(pixels.values);
      if (y + 1 == part.bottom()) sink_.write(part, pixels);
    }
  }

 private:
  const Layer& layer_;
  Sink& sink_;
  Rect bounds_;
  LayerBuffer buffer_;
};

}  // namespace

SievedMap::SievedMap(const ClassMap& map, const Target& target, int64_t least_pixels, bool diagonals,
                     const Progress& progress)
    : layer_(layer_like(map, part_of(progress, 0, 0.2))),
      sink_(target, layer_, map.source.bounds.cols, map.source.bounds.rows, map.source.georeference,
            kTileSide) {
  const Source& original = map.source;
  sink_.set_time(original.time);
  Sieve sieve(least_pixels, diagonals);
  RowWriter writer(layer_, sink_, original.bounds);
  map.scan(part_of(progress, 0.2, 1), [&](const RunRows& rows) {
    writer.write(sieve.add(rows, rows.bottom() == original.bounds.rows));
  });
  sink_.close();
  source_ = open_codes(file().path());
  source_->name = original.name, source_->files = original.files;
  source_->georeference = original.georeference, source_->class_names = original.class_names;
}

}  // namespace nephos
