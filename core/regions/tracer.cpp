// Run i has the sides 2i, on its left, which a ring follows down, and 2i + 1, which it follows up. On the
// line between two rows, the outline runs wherever just one of them is inside. So the ends of their sides
// pair off in the order of x.
#include "core/regions/tracer.h"

#include <utility>

namespace nephos {
namespace {

int x_of(std::span<const Run> runs, int side) { return side % 2 ? runs[side / 2].end : runs[side / 2].x; }

// Calls link(y, from, to) with the sides at each link's start and end, ascending in y and x. Where two runs
// meet at a corner only, the outline passes between them unless joined(above, below).
template <class Joined, class Link>
void for_each_link(std::span<const Run> runs, Joined joined, Link link) {
  const int count = int(runs.size());
  for (int top = 0, middle = 0, bottom = 0; top < count; top = middle, middle = bottom) {
    const int y = middle < count ? runs[middle].y : runs[top].y + 1;
    while (bottom < count && runs[bottom].y == y) ++bottom;
    int above = 2 * top, below = 2 * middle;
    const auto take = [&] {
      if (above == 2 * middle) return below++;
      if (below == 2 * bottom) return above++;
      const int ahead = x_of(runs, below) - x_of(runs, above);
      const bool at_corner = ahead == 0 && above % 2 != below % 2;
      return (at_corner ? bool(above % 2) != joined(above / 2, below / 2) : ahead > 0) ? above++ : below++;
    };
    for (int pair = top; pair < bottom; ++pair) {  // each run has two ends
      const int left = take(), right = take();
      const bool arrives = (left < 2 * middle) != bool(left % 2);
      arrives ? link(y, left, right) : link(y, right, left);
    }
  }
}

}  // namespace

void collect_vertices(std::span<const Run> runs, const Borders& borders, std::vector<Corner>& vertices) {
  const auto apart = [](int /*above*/, int /*below*/) { return false; };
  for_each_link(runs, apart, [&](int y, int from, int to) {
    const int start = x_of(runs, from), end = x_of(runs, to);
    for (int x = lesser(start, end); x <= greater(start, end); ++x) {
      if (borders.at({y, x}) & Borders::kVertex) vertices.push_back({y, x});
    }
  });
}

void Tracer::trace(std::span<const Run> runs, std::span<const Corner> vertices, Polygons& polygons) {
  label_regions(runs, false, parts_);
  links_.resize(2 * runs.size());
  // Where one part meets itself at a corner, passing between its runs would make a ring touch itself.
  const auto joined = [&](int above, int below) { return parts_[above] == parts_[below]; };
  const int count = int(vertices.size());
  int first = 0;
  for_each_link(runs, joined, [&](int y, int from, int to) {
    const int start = x_of(runs, from), end = x_of(runs, to);
    const auto is_before = [&](int i, int x) {
      return i < count && (vertices[i].y < y || (vertices[i].y == y && vertices[i].x < x));
    };
    while (is_before(first, lesser(start, end))) ++first;
    int stop = first;
    while (is_before(stop, greater(start, end) + 1)) ++stop;
    links_[from] = start <= end ? Link{to, first, stop} : Link{to, stop - 1, first - 1};
  });

  // Every ring has a left side, and that of a part's first run is on its shell.
  sides_.resize(runs.size());
  std::iota(sides_.begin(), sides_.end(), 0);
  if (!std::ranges::is_sorted(parts_)) {
    std::vector<int> next(runs.size() + 1);
    for (const int part : parts_) ++next[part + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    for (int run = 0; run < int(runs.size()); ++run) sides_[next[parts_[run]]++] = run;
  }
  polygons.clear();
  for (const int run : sides_) {
    if (links_[2 * run].next < 0) continue;
    if (run > 0 && parts_[run] == run) polygons.end_polygon();
    for (int side = 2 * run; links_[side].next >= 0; side = std::exchange(links_[side].next, -1)) {
      const Link& link = links_[side];
      for (int i = link.first; i != link.stop; i += link.first < link.stop ? 1 : -1)
        polygons.rings.points.push_back({double(vertices[i].x), double(vertices[i].y)});
    }
    polygons.rings.end_group();
  }
  polygons.end_polygon();
}

}  // namespace nephos
