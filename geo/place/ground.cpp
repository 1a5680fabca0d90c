#include "geo/place/ground.h"

#include <algorithm>

#include "core/text.h"

namespace nephos {

Ground::Ground(const Source& image) : cols_(image.bounds.cols), spacing_(cols_) {
  const Placement placement(image);
  crs_ = placement.crs();
  transform_ = image.georeference.transform.value_or(transform_);
  const Rect bounds = image.bounds;
  if (image.georeference.known() && !image.georeference.transform) {
    spacing_ = divide_up(greater(bounds.cols, bounds.rows), 256);
    Lattice& lattice = lattice_.emplace();
    for (int x = 0; x < bounds.cols + spacing_; x += spacing_) lattice.cols.push_back(x);
    for (int y = 0; y < bounds.rows + spacing_; y += spacing_) {
      lattice.rows.push_back(y);
      for (const double x : lattice.cols) lattice.nodes.push_back(placement.to_ground({x, double(y)}));
    }
    if (std::ranges::any_of(lattice.nodes, [](Point node) { return std::isnan(node.x); }))
      fail("The pixels of ", image.name, " cannot all be placed on the ground");
    lattice.unwrap(placement.surface());
  }
  const OGREnvelope box = placement.footprint(crs_);
  map_scale_ = MapScale::of(crs_, {box.MinX, box.MinY}, {box.MaxX, box.MaxY});
  surface_ = ground_surface(crs_, map_scale_);
  if (map_scale_ && !lattice_)
    spacing_ = int(
        std::clamp(map_scale_->cell_size() / std::hypot(transform_[1], transform_[4]), 1.0, double(cols_)));
}

void Ground::place(std::vector<Point>& ring) const {
  for (size_t i = 0, corners = lattice_ ? ring.size() : 0; i < corners; ++i) {
    const Point from = ring[i], to = ring[(i + 1) % corners];
    const int pieces = int(2 * greater(std::abs(to.x - from.x), std::abs(to.y - from.y)) / spacing_);
    for (int k = 1; k < pieces; ++k)
      ring.push_back(
          {std::lerp(from.x, to.x, double(k) / pieces), std::lerp(from.y, to.y, double(k) / pieces)});
  }
  for (Point& point : ring) point = at(point);
}

Ground::Areas::Areas(const Ground& ground)
    : ground_(ground), stretches_(divide_up(ground.cols_, ground.spacing_)) {}

double Ground::Areas::operator()(const Run& run) {
  const int spacing = ground_.spacing_;
  double sum = 0;
  for (int index = run.x / spacing, x = run.x, end = 0; x < run.end; x = end, ++index) {
    const int start = index * spacing, stop = lesser(start + spacing, ground_.cols_);
    Stretch& stretch = stretches_[index];
    if (stretch.y != run.y) {
      const double first = ground_.area(run.y, start, start + 1), last = ground_.area(run.y, stop - 1, stop);
      // A change of 1% is linear to about 1e-5.
      stretch = {run.y, std::abs(last - first) < 0.01 * first, first,
                 (last - first) / greater(stop - 1 - start, 1)};
    }
    end = lesser(stop, run.end);
    sum += stretch.even ? (end - x) * (stretch.first + stretch.slope * ((x + end - 1) / 2.0 - start))
                        : ground_.area(run.y, x, end);
  }
  return sum;
}

double Ground::area(int y, int x, int end) const {
  const double middle = (x + end) / 2.0;
  const auto is_smooth = [&](double col) { return map_scale_->is_smooth(at({col, y + 0.5})); };
  if (map_scale_ && end - x > 1 && !(is_smooth(x + 0.5) && is_smooth(end - 0.5)))
    return area(y, x, int(middle)) + area(y, int(middle), end);
  double size = (end - x) * std::abs(transform_[1] * transform_[5] - transform_[2] * transform_[4]);
  if (lattice_) {
    const Point a = at({double(x), y + 0.5}), b = at({double(end), y + 0.5}), c = at({middle, double(y)}),
                d = at({middle, y + 1.0});
    size = std::abs((b.x - a.x) * (d.y - c.y) - (b.y - a.y) * (d.x - c.x));
  }
  size *= surface_.scale(at({middle, y + 0.5})).area();
  return std::isnan(size) ? 0 : size;  // off the Earth
}

}  // namespace nephos
