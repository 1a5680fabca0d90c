#include "geo/vector/to_pixels.h"

#include "core/hull/longitudes.h"
#include "geo/gdal_support.h"

namespace nephos {
namespace {

OGREnvelope with_margin(OGREnvelope box, const Rect& image, double pixels) {
  const double share = 0.125 + pixels / lesser(image.cols, image.rows),
               across = (box.MaxX - box.MinX) * share, up = (box.MaxY - box.MinY) * share;
  box.MinX -= across, box.MaxX += across, box.MinY -= up, box.MaxY += up;
  return box;
}

// Calls `use` with a copy of the part for each turn of longitude at which it meets the box.
template <class Use>
void for_each_turn(const OGRGeometry& part, const OGREnvelope& box, const Surface& surface, const Use& use) {
  const int turns = surface.geographic() && std::isfinite(box.MinX) ? 2 : 0;
  for (int turn = -turns; turn <= turns; ++turn) {
    const double shift = turn == 0 ? 0 : turn * surface.turn();
    OGREnvelope moved = envelope_of(part);
    moved.MinX += shift, moved.MaxX += shift;
    if (!moved.Intersects(box)) continue;
    Geometry copy(part.clone());
    if (turn != 0)
      PathEditor::edit(*copy, [&](std::span<Point> path) {
        for (Point& point : path) point.x += shift;
      });
    use(std::move(copy));
  }
}

}  // namespace

ShapesToPixels::ShapesToPixels(const Source& image, const std::string& crs, bool flip, double margin)
    : placement_(image),
      surface_(image.georeference.known() ? surface_of(crs.empty() ? placement_.crs() : crs) : Surface()),
      to_image_crs_(crs, placement_.crs()),
      near_(with_margin(placement_.footprint(crs), image.bounds, margin)),
      own_(with_margin(placement_.footprint(placement_.crs()), image.bounds, margin)),
      flip_(flip),
      bends_(!image.georeference.transform || !same_crs(crs, placement_.crs())) {}

std::vector<Geometry> ShapesToPixels::operator()(const OGRGeometry& shape) const {
  const GdalErrors quiet;  // a part that cannot be placed is only left out
  std::vector<Geometry> parts;
  for_each_part(shape, [&](const OGRGeometry& part) { add_near(part, parts); });
  return parts;
}

// Far from an image, its projection or spline means nothing. So shapes are cut to its surroundings first.
void ShapesToPixels::add_near(const OGRGeometry& part, std::vector<Geometry>& out) const {
  const Geometry whole(part.clone());
  PathEditor::edit(*whole, [&](std::span<Point> path) {
    for (Point& point : path) point.y = flip_ ? -point.y : point.y;
    unwrap_short_edges(path, surface_);
  });
  const OGREnvelope box = envelope_of(*whole);
  if (surface_.geographic() && greater(-box.MinX, box.MaxX) > 1.5 * surface_.turn()) return;  // such as −999
  bool done = false;  // the image's own turns come later, so one whole copy is enough
  for_each_turn(*whole, near_, surface_, [&](Geometry copy) {
    if (done) return;
    done = near_.Contains(envelope_of(*copy));
    if (done) return add_placed(std::move(copy), out);
    if (const Geometry inside = clipped(*copy, near_))
      for_each_part(*inside, [&](const OGRGeometry& piece) { add_placed(Geometry(piece.clone()), out); });
  });
}

void ShapesToPixels::add_placed(Geometry part, std::vector<Geometry>& out) const {
  // Straight edges bend in another CRS.
  const OGREnvelope box = envelope_of(*part);
  const double size = box.MaxX - box.MinX + box.MaxY - box.MinY;
  if (bends_ && size > 0 && std::isfinite(size)) part->segmentize(size / 32);
  bool placed = true;
  const auto is_placed = [](Point point) { return !std::isnan(point.x); };
  std::optional<double> first;  // holes follow their polygon across a seam
  PathEditor::edit(*part, [&](std::span<Point> path) {
    if (path.empty()) return;
    to_image_crs_.apply(path);
    first = first.value_or(path.front().x);
    path.front().x = longitude_near(path.front().x, *first, placement_.surface());
    unwrap_path(path, placement_.surface());
    placed &= std::ranges::all_of(path, is_placed);
  });
  if (!placed) return;
  for_each_turn(*part, own_, placement_.surface(), [&](Geometry copy) {
    bool in_pixels = true;
    PathEditor::edit(*copy, [&](std::span<Point> path) {
      for (Point& point : path) point = placement_.to_pixel(point);
      in_pixels &= std::ranges::all_of(path, is_placed);
    });
    if (in_pixels) out.push_back(std::move(copy));
  });
}

}  // namespace nephos
