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

  bool paint(const Rect& rect, std::vector<int32_t>& codes) override {
    constexpr int32_t kContested = -2;
    if (in_rows(areas_, rect).empty()) return false;
    codes.assign(rect.area(), kUnlabelled);
    for (const auto& [run, shape] : in_rows(areas_, rect)) {
      for (int32_t& code : std::span(&codes[rect.index(run.x, run.y)], run.length()))
        code = code == kUnlabelled || code == run.code ? run.code : kContested;
    }
    contested += std::ranges::count(codes, kContested);
    std::ranges::replace(codes, kContested, kUnlabelled);
    return true;
  }

  void note_used(const Rect& rect, const std::vector<int32_t>& codes) override {
    for (const auto& [run, shape] : in_rows(areas_, rect)) {
      if (!used[shape])
        used[shape] =
            std::ranges::count(std::span(&codes[rect.index(run.x, run.y)], run.length()), run.code) > 0;
    }
  }

 private:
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
