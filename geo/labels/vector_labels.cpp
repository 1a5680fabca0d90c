#include "geo/labels/label_files.h"

namespace nephos {
namespace {

// A polygon that covers no pixel's centre counts as a point inside it.
class VectorOverlay : public Overlay {
 public:
  VectorOverlay(const std::vector<Shape>& shapes, const ShapesToPixels& to_pixels, const Rect& bounds) {
    used.resize(shapes.size());
    for (size_t shape = 0; shape < shapes.size(); ++shape) {
      for (const auto& part : to_pixels(*shapes[shape].geometry)) {
        const std::vector<Run> runs = pixels_of(*part, bounds, shapes[shape].code);
        for (const Run& run : runs) (part->getDimension() == 0 ? points : areas_).push_back({run, shape});
        if (!runs.empty() || part->getDimension() < 2) continue;
        for (const Run& run : pixel_inside(*part, bounds, shapes[shape].code)) points.push_back({run, shape});
      }
    }
    for (std::vector<Claim>* claims : {&points, &areas_})
      std::ranges::stable_sort(*claims, {}, [](const Claim& claim) { return claim.run.y; });
  }

  RunRows areas(const Rect& rect) override {
    RunRows rows{rect.y};
    for (int y = rect.y; y < rect.bottom(); ++y, rows.end_row()) add_row(y, rows);
    return rows;
  }

  void note_used(const RunRows& valid) override {
    for (const Claim& claim : in_rows(areas_, valid.top, valid.bottom())) {
      for_each_part(valid.row(claim.run.y), claim.run,
                    [&](const Run& /*part*/) { used[claim.shape] = true; });
    }
  }

 private:
  // Sweeps over the ends of the row's claims.
  void add_row(int y, RunRows& rows) {
    std::vector<std::array<int, 3>> ends;  // column, +1 or −1, class
    for (const auto& [run, shape] : in_rows(areas_, y, y + 1))
      ends.push_back({run.x, 1, run.code}), ends.push_back({run.end, -1, run.code});
    std::ranges::sort(ends);
    std::map<int, int> open;  // how many claims of each class
    for (int from = 0; const auto [x, step, code] : ends) {
      if (x > from && open.size() == 1) rows.append({y, from, x, open.begin()->first});
      if (open.size() > 1) contested += x - from;
      if ((open[code] += step) == 0) open.erase(code);
      from = x;
    }
  }
  std::vector<Claim> areas_;  // ascending in y
};

}  // namespace

VectorLabels::VectorLabels(GDALDataset& dataset, const std::string& field, const std::string& layer_name,
                           const Log& log)
    : layer_(dataset, layer_name, {field}) {
  name = layer_.name, files = layer_.files;
  for (const auto& [id, geometry, values] : layer_.features) {
    if (geometry && !values.front().empty()) shapes.push_back({geometry.get(), values.front()});
  }
  if (shapes.empty()) fail(name, " has no feature with both a geometry and a value in '", field, "'");
  if (const size_t incomplete = layer_.features.size() - shapes.size(); incomplete > 0)
    log.warning(text(name, ": ", incomplete, " features without a geometry or a class are left out"));
}

std::unique_ptr<Overlay> VectorLabels::over(const Source& image) const {
  return std::make_unique<VectorOverlay>(shapes, layer_.over(image), image.bounds);
}

std::string VectorLabels::why_empty(const Source& image) const { return layer_.why_outside(image); }

}  // namespace nephos
