#include "geo/place/ground.h"

#include "core/text.h"
#include "geo/place/pixel_mapping.h"

namespace nephos {

Ground::Ground(const Source& image) {
  const PixelMapping mapping(image);
  crs_ = mapping.image_crs();
  surface_ = surface_of(crs_);
  transform_ = image.georeference.transform.value_or(transform_);
  if (!image.georeference.known() || image.georeference.transform) return;

  spacing_ = divide_up(greater(image.bounds.cols, image.bounds.rows), 256);
  lattice_cols_ = image.bounds.cols / spacing_ + 2;
  for (const Rect& node : Rect{0, 0, lattice_cols_, image.bounds.rows / spacing_ + 2}.tiles(1, 1)) {
    const Point point = mapping.to_ground({double(node.x) * spacing_, double(node.y) * spacing_});
    if (std::isnan(point.x)) fail("The pixels of ", image.name, " cannot all be placed on the ground");
    lattice_.push_back(point);
  }
  bridge_date_line(lattice_, surface_);
}

Point Ground::at(Point pixel) const {
  if (lattice_.empty()) return applied(transform_, pixel);
  const int col = int(pixel.x / spacing_), row = int(pixel.y / spacing_);
  const auto between = [](Point a, Point b, double share) {
    return Point{std::lerp(a.x, b.x, share), std::lerp(a.y, b.y, share)};
  };
  const Point *above = &lattice_[row * lattice_cols_ + col], *below = above + lattice_cols_;
  const double across = pixel.x / spacing_ - col;
  return between(between(above[0], above[1], across), between(below[0], below[1], across),
                 pixel.y / spacing_ - row);
}

void Ground::place(std::vector<Point>& ring) const {
  for (size_t i = 0, corners = lattice_.empty() ? 0 : ring.size(); i < corners; ++i) {
    const Point from = ring[i], to = ring[(i + 1) % corners];
    const int pieces = int(2 * greater(std::abs(to.x - from.x), std::abs(to.y - from.y)) / spacing_);
    for (int k = 1; k < pieces; ++k)
      ring.push_back(
          {std::lerp(from.x, to.x, double(k) / pieces), std::lerp(from.y, to.y, double(k) / pieces)});
  }
  for (Point& point : ring) point = at(point);
}

double Ground::area(const Run& run) const {
  const auto metres = [&](double x) {
    const Point stretch = surface_.stretch(at({x, run.y + 0.5}).y);
    return stretch.x * stretch.y;
  };
  if (lattice_.empty())
    return run.length() * std::abs(transform_[1] * transform_[5] - transform_[2] * transform_[4]) *
           metres((run.x + run.end) / 2.0);
  double sum = 0;
  for (int x = run.x; x < run.end; x += spacing_) {
    const double left = x, right = lesser(x + spacing_, run.end), middle = (left + right) / 2;
    const Point a = at({left, run.y + 0.5}), b = at({right, run.y + 0.5}), c = at({middle, double(run.y)}),
                d = at({middle, run.y + 1.0});
    sum += std::abs((b.x - a.x) * (d.y - c.y) - (b.y - a.y) * (d.x - c.x)) * metres(middle);
  }
  return sum;
}

}  // namespace nephos
