// Douglas and Peucker's method, on each arc from one node to the next. A chord replaces a part of an arc only
// if the part's convex hull holds no other point of any border. Two such chords cannot cross, since the
// closed curves that they form with their parts would then cross an odd number of times.
#include "core/regions/simplify.h"

#include <array>
#include <bit>
#include <cmath>
#include <set>

namespace nephos {
namespace {

constexpr uint8_t kVisited = 64;

Corner step(Corner from, int edge) {
  return {from.y + (edge == Borders::kDown) - (edge == Borders::kUp),
          from.x + (edge == Borders::kRight) - (edge == Borders::kLeft)};
}

int opposite(int edge) { return (edge << 2 | edge >> 2) & Borders::kEdges; }

// In pixels squared.
double distance_to_segment(Corner point, Corner from, Corner to) {
  const double x = point.x - from.x, y = point.y - from.y, dx = to.x - from.x, dy = to.y - from.y;
  const double along = std::clamp((x * dx + y * dy) / greater(dx * dx + dy * dy, 1.0), 0.0, 1.0);
  return (x - along * dx) * (x - along * dx) + (y - along * dy) * (y - along * dy);
}

// Of a convex chain of (y, x): the least whole x on or above it, for each y.
void trace_side(const std::vector<Point>& chain, std::vector<int>& limits) {
  limits.assign(1, int(chain.front().y));
  for (size_t i = 1; i < chain.size(); ++i) {
    const Point from = chain[i - 1], to = chain[i];
    for (int rise = 1; rise <= to.x - from.x; ++rise)
      limits.push_back(int(std::ceil(from.y + (to.y - from.y) * rise / (to.x - from.x))));
  }
}

class Simplifier {
 public:
  Simplifier(Borders& borders, double tolerance)
      : borders_(borders), squared_tolerance_(tolerance * tolerance) {}

  void simplify_arc(Corner start, int edge) {
    if (!follow(start, edge)) return;
    const size_t last = arc_.size() - 1;
    const Corner end = arc_[last].at;
    if (start == end) {  // a ring keeps four vertices
      const size_t half = farthest(0, last).index;
      for (const auto& [first, second] : {std::pair(size_t{0}, half), {half, last}})
        parts_.push_back({first, second, false});
    } else {
      // Of two arcs between the same nodes, one keeps a vertex.
      const std::array<int, 4> forth{start.y, start.x, end.y, end.x}, back{end.y, end.x, start.y, start.x};
      if (!chords_.contains(lesser(forth, back)) && may_replace(0, last, farthest(0, last)))
        return chords_.insert(lesser(forth, back)), drop(0, last);
      parts_.push_back({0, last, false});
    }
    while (!parts_.empty()) {
      const auto [first, second, replaceable] = parts_.back();
      parts_.pop_back();
      if (second - first < 2) continue;
      const Farthest found = farthest(first, second);
      if (replaceable && may_replace(first, second, found)) {
        drop(first, second);
      } else {
        parts_.insert(parts_.end(), {{first, found.index, true}, {found.index, second, true}});
      }
    }
  }

 private:
  struct Vertex {
    Corner at;
    int steps;  // from the arc's start
  };
  struct Part {
    size_t first, last;
    bool replaceable;
  };
  struct Farthest {
    size_t index;
    double distance;
  };

  // Returns whether the arc is new, and bends.
  bool follow(Corner at, int edge) {
    arc_.assign(1, {at, 0});
    for (int steps = 1;; ++steps) {
      uint8_t& flags = borders_.at(at = step(at, edge));
      if (flags & Borders::kNode) return arc_.push_back({at, steps}), arc_.size() > 2;
      if (flags & kVisited) return false;
      flags |= kVisited;
      if (flags & Borders::kVertex) arc_.push_back({at, steps});
      edge = flags & Borders::kEdges & ~opposite(edge);
    }
  }

  // Of equals, the one nearest to the middle, or a regular zigzag would take quadratic time.
  Farthest farthest(size_t first, size_t last) const {
    Farthest found{first + 1, -1};
    for (size_t i = first + 1; i < last; ++i) {
      const double distance = distance_to_segment(arc_[i].at, arc_[first].at, arc_[last].at);
      if (distance > found.distance || (distance == found.distance && 2 * i <= first + last))
        found = {i, distance};
    }
    return found;
  }

  bool may_replace(size_t first, size_t last, Farthest found) {
    const Corner from = arc_[first].at, to = arc_[last].at;
    // A chord of one step could lie on another border, and one on a seam on a chord of the next strip.
    const bool one_step = std::abs(to.x - from.x) + std::abs(to.y - from.y) == 1;
    const bool on_seam =
        from.y == to.y && (from.y == borders_.strip().y || from.y == borders_.strip().bottom());
    return found.distance <= squared_tolerance_ && !one_step && !on_seam && hull_is_free(first, last);
  }

  bool hull_is_free(size_t first, size_t last) {
    const auto part = std::span(arc_).subspan(first, last - first + 1);
    int top = INT32_MAX, bottom = 0;
    for (const Vertex& vertex : part) top = lesser(top, vertex.at.y), bottom = greater(bottom, vertex.at.y);
    // The right side is the left side of the mirror image.
    for (const int sign : {1, -1}) {
      chain_.clear();
      for (int y = top; y <= bottom; ++y) chain_.push_back({double(y), HUGE_VAL});
      for (const Vertex& vertex : part) {
        double& least = chain_[vertex.at.y - top].y;
        least = lesser<double>(least, sign * vertex.at.x);
      }
      std::erase_if(chain_, [](Point row) { return std::isinf(row.y); });
      make_convex(chain_);
      trace_side(chain_, sign > 0 ? left_ : right_);
    }
    int others = part.front().steps - part.back().steps - 1;
    for (int y = top; y <= bottom && others <= 0; ++y) {
      for (int x = left_[y - top]; x <= -right_[y - top]; ++x)
        others += (borders_.at({y, x}) & Borders::kEdges) != 0;
    }
    return others == 0;
  }

  void drop(size_t first, size_t last) {
    for (size_t i = first + 1; i < last; ++i) borders_.at(arc_[i].at) &= ~Borders::kVertex;
  }

  Borders& borders_;
  double squared_tolerance_;
  std::set<std::array<int, 4>> chords_;  // that stand for whole arcs
  std::vector<Vertex> arc_;
  std::vector<Part> parts_;
  std::vector<Point> chain_;
  std::vector<int> left_, right_;
};

}  // namespace

void simplify(Borders& borders, double tolerance) {
  const Rect strip = borders.strip();
  for (const int y : {strip.y, strip.bottom()}) {
    for (int x = 0; x <= strip.cols; ++x)
      borders.at({y, x}) |=
          borders.at({y, x}) & (Borders::kUp | Borders::kDown) ? Borders::kVertex | Borders::kNode : 0;
  }
  Simplifier simplifier(borders, tolerance);
  for (int y = strip.y; y <= strip.bottom(); ++y) {
    const int inside =
        Borders::kEdges & ~(y == strip.y ? Borders::kUp : 0) & ~(y == strip.bottom() ? Borders::kDown : 0);
    for (int x = 0; x <= strip.cols; ++x) {
      if (!(borders.at({y, x}) & Borders::kNode)) continue;
      for (unsigned edges = borders.at({y, x}) & inside; edges != 0; edges &= edges - 1)
        simplifier.simplify_arc({y, x}, 1 << std::countr_zero(edges));
    }
  }
  // What is left is rings without a node, and each is first met at a top left corner.
  for (int y = strip.y; y <= strip.bottom(); ++y) {
    for (int x = 0; x <= strip.cols; ++x) {
      if ((borders.at({y, x}) & (Borders::kVertex | Borders::kNode | kVisited)) != Borders::kVertex) continue;
      borders.at({y, x}) |= Borders::kNode;
      simplifier.simplify_arc({y, x}, Borders::kRight);
    }
  }
}

}  // namespace nephos
