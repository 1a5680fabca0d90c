#include "core/regions/sieve.h"

#include <queue>
#include <tuple>
#include <utility>

#include "core/portable.h"

namespace nephos {
namespace {

// The regions of some rows, and who borders on the small ones.
class RegionGraph {
 public:
  // Regions in the first row are final. If `open_below`, those in the last may yet grow.
  RegionGraph(const RunRows& rows, int64_t least_pixels, bool diagonals, bool open_below)
      : least_pixels_(least_pixels) {
    label_regions(rows.runs, diagonals, of_run_);
    for (int i = 0; i < int(of_run_.size()); ++i) {
      const Run& run = rows.runs[i];
      if (of_run_[i] == i) regions_.push_back({run.code, run.y, run.y == rows.top ? least_pixels : 0});
      of_run_[i] = of_run_[i] == i ? int(regions_.size()) - 1 : of_run_[of_run_[i]];
      regions_[of_run_[i]].pixels += run.length();
      regions_[of_run_[i]].open = open_below && run.y == rows.bottom() - 1;
    }
    parent_.resize(regions_.size());
    std::iota(parent_.begin(), parent_.end(), 0);
    for (int y = rows.top + 1; y < rows.bottom(); ++y) {
      const auto above = rows.row(y - 1), row = rows.row(y);
      const int *regions_above = of_run_.data() + rows.starts[y - 1 - rows.top],
                *own = regions_above + above.size();
      for (size_t i = 1; i < row.size(); ++i) {
        if (row[i - 1].end == row[i].x) connect(own[i - 1], own[i], 1);
      }
      for_each_overlap(above, row, diagonals, [&](size_t i, size_t j) {
        connect(regions_above[i], own[j], lesser(above[i].end, row[j].end) - greater(above[i].x, row[j].x));
      });
    }
  }

  void merge_small_regions() {
    using Entry = std::pair<int64_t, int>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
    const auto enqueue = [&](int region) {
      if (is_small(region) && !regions_[region].open) queue.emplace(regions_[region].pixels, region);
    };
    for (int region = 0; region < int(regions_.size()); ++region) enqueue(region);
    while (!queue.empty()) {
      const auto [pixels, region] = queue.top();
      queue.pop();
      if (parent_[region] == region && regions_[region].pixels == pixels && merge(region)) enqueue(region);
    }
  }

  int code_of_run(size_t run) { return regions_[root_of(of_run_[run], parent_)].code; }

  // The first row of the small regions that may yet grow, or `otherwise`.
  int first_undecided_row(int otherwise) const {
    for (int region = 0; region < int(regions_.size()); ++region) {
      if (parent_[region] == region && regions_[region].open && is_small(region))
        otherwise = lesser(otherwise, regions_[region].top);
    }
    return otherwise;
  }

 private:
  struct Region {
    int code, top;
    int64_t pixels;
    bool open = false;
    int first_border = -1, last_border = -1;  // of a list
  };
  struct Border {
    int neighbour, length, next;
  };
  struct Candidate {
    int64_t border, pixels;  // its length, and those of the class's largest neighbour
    int code;
  };

  bool is_small(int region) const { return regions_[region].pixels < least_pixels_; }

  void connect(int a, int b, int length) {
    for (const auto& [region, neighbour] : {std::pair(a, b), {b, a}}) {
      if (a == b || !is_small(region)) continue;
      Region& own = regions_[region];
      borders_.push_back({neighbour, length, own.first_border});
      own.first_border = int(borders_.size()) - 1;
      if (own.last_border < 0) own.last_border = own.first_border;
    }
  }

  // Returns whether it had a neighbour. It stays the root of what it becomes part of.
  bool merge(int region) {
    Region& own = regions_[region];
    neighbours_.clear(), candidates_.clear();
    for (int at = own.first_border; at >= 0; at = borders_[at].next) {
      const int other = root_of(borders_[at].neighbour, parent_);
      if (other == region) continue;
      neighbours_.push_back(other);
      auto found = std::ranges::find(candidates_, regions_[other].code, &Candidate::code);
      if (found == candidates_.end()) found = candidates_.insert(found, {0, 0, regions_[other].code});
      found->border += borders_[at].length, found->pixels = greater(found->pixels, regions_[other].pixels);
    }
    if (candidates_.empty()) return false;
    const auto merit = [](const Candidate& each) { return std::tuple(each.border, each.pixels, -each.code); };
    own.code = std::ranges::max(candidates_, {}, merit).code;
    for (const int neighbour : neighbours_) {
      const Region& other = regions_[neighbour];
      if (other.code != own.code || std::exchange(parent_[neighbour], region) == region) continue;
      own.pixels += other.pixels, own.open |= other.open, own.top = lesser(own.top, other.top);
      if (other.first_border >= 0)
        borders_[std::exchange(own.last_border, other.last_border)].next = other.first_border;
    }
    return true;
  }

  int64_t least_pixels_;
  std::vector<Region> regions_;
  std::vector<Border> borders_;
  std::vector<int> of_run_, parent_, neighbours_;
  std::vector<Candidate> candidates_;
};

void append_rows(const RunRows& from, int top, int bottom, RunRows& to) {
  for (int y = top; y < bottom; ++y) {
    for (const Run& run : from.row(y)) {
      Run* last = to.runs.empty() ? nullptr : &to.runs.back();
      last && last->y == y && last->end == run.x && last->code == run.code ? void(last->end = run.end)
                                                                           : to.runs.push_back(run);
    }
    to.end_row();
  }
}

}  // namespace

RunRows Sieve::add(const RunRows& rows, bool last) {
  append_rows(rows, rows.top, rows.bottom(), held_);
  RunRows done{held_.top + 1};
  if (!last && held_.bottom() < next_attempt_) return done;

  RegionGraph graph(held_, least_pixels_, diagonals_, !last);
  graph.merge_small_regions();
  for (size_t i = 0; i < held_.runs.size(); ++i) held_.runs[i].code = graph.code_of_run(i);
  const int undecided = graph.first_undecided_row(held_.bottom());
  append_rows(held_, done.top, undecided, done);
  RunRows rest{undecided - 1};
  append_rows(held_, rest.top, held_.bottom(), rest);
  held_ = std::move(rest);
  // Rows that wait are labelled again, so as many new ones come first.
  next_attempt_ = held_.bottom() + (held_.bottom() - undecided);
  return done;
}

}  // namespace nephos
