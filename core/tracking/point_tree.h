// A k-d tree of points in the plane.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/hull/hull.h"

namespace nephos {

class PointTree {
 public:
  struct Near {
    double squared_distance;
    int index;

    bool operator<(const Near& other) const {
      return std::pair(squared_distance, index) < std::pair(other.squared_distance, other.index);
    }
  };

  explicit PointTree(std::span<const Point> points) {
    for (const Point point : points) nodes_.push_back({point, int(nodes_.size())});
    arrange(nodes_, false);
  }

  // Up to `count` of those within `distance` whose indices are accepted, the nearest first.
  template <class Accept>
  std::vector<Near> nearest(Point to, size_t count, double distance, Accept accept) const {
    std::vector<Near> heap;
    const auto bound = [&] {
      return heap.size() < count ? distance * distance : heap.front().squared_distance;
    };
    const auto search = [&](const auto& self, std::span<const Node> nodes, bool by_y) -> void {
      if (nodes.empty()) return;
      const size_t middle = nodes.size() / 2;
      const double x = to.x - nodes[middle].at.x, y = to.y - nodes[middle].at.y, across = by_y ? y : x;
      self(self, across < 0 ? nodes.first(middle) : nodes.subspan(middle + 1), !by_y);
      if (x * x + y * y <= bound() && accept(nodes[middle].index)) {
        heap.push_back({x * x + y * y, nodes[middle].index});
        std::push_heap(heap.begin(), heap.end());
        if (heap.size() > count) std::pop_heap(heap.begin(), heap.end()), heap.pop_back();
      }
      if (across * across <= bound())
        self(self, across < 0 ? nodes.subspan(middle + 1) : nodes.first(middle), !by_y);
    };
    search(search, nodes_, false);
    std::sort_heap(heap.begin(), heap.end());
    return heap;
  }

 private:
  struct Node {
    Point at;
    int index;
  };

  static void arrange(std::span<Node> nodes, bool by_y) {
    if (nodes.size() < 2) return;
    const size_t middle = nodes.size() / 2;
    std::ranges::nth_element(nodes, nodes.begin() + ptrdiff_t(middle), {},
                             [by_y](const Node& node) { return by_y ? node.at.y : node.at.x; });
    arrange(nodes.first(middle), !by_y), arrange(nodes.subspan(middle + 1), !by_y);
  }

  std::vector<Node> nodes_;
};

}  // namespace nephos
