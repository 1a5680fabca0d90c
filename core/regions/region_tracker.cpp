#include "core/regions/region_tracker.h"

#include <algorithm>

namespace nephos {
namespace {

// Pixel corners are small integers, whose products are exact.
void extend(std::vector<Point>& side, Point corner) {
  if (!side.empty() && side.back().x == corner.x) {
    if (side.back().y <= corner.y) return;
    side.pop_back();
  }
  while (side.size() > 1 && Turn::of(side.end()[-2], side.back(), corner).area <= 0) side.pop_back();
  side.push_back(corner);
}

void merge_sides(std::vector<Point>& side, std::vector<Point>& other) {
  if (other.empty()) return;
  std::vector<Point> merged(side.size() + other.size());
  std::merge(side.begin(), side.end(), other.begin(), other.end(), merged.begin());
  side.clear();
  for (const Point corner : merged) extend(side, corner);
}

// The longer stays in place, so that no item is copied often.
template <class Item>
void pool(std::vector<Item>& items, std::vector<Item>& others) {
  if (items.size() < others.size()) items.swap(others);
  items.insert(items.end(), others.begin(), others.end());
}

}  // namespace

void Outline::reset(int new_code) {
  code = new_code, pixels = 0, totals = {}, row_ = {};
  border.clear(), runs.clear(), vertices.clear();
  left_.clear();
  right_.clear();
}

void Outline::add(const Run& run, const Totals& of_run) {
  if (row_.y != run.y) close_row();
  row_ = row_.length() > 0 ? Run{run.y, lesser(row_.x, run.x), greater(row_.end, run.end), 0} : run;
  pixels += run.length();
  totals += of_run;
}

void Outline::close_row() {
  if (row_.length() == 0) return;
  for (const int y : {row_.y, row_.y + 1}) {
    extend(left_, {double(y), double(row_.x)});
    extend(right_, {double(y), double(-row_.end)});
  }
  row_.end = row_.x;
}

void Outline::absorb(Outline& other) {
  close_row();
  other.close_row();
  merge_sides(left_, other.left_);
  merge_sides(right_, other.right_);
  pool(border, other.border), pool(runs, other.runs), pool(vertices, other.vertices);
  pixels += other.pixels;
  totals += other.totals;
}

void Outline::append_corners(std::vector<Point>& ring) {
  close_row();
  for (const Point corner : left_) ring.push_back({corner.y, corner.x});
  for (auto corner = right_.rbegin(); corner != right_.rend(); ++corner)
    ring.push_back({-corner->y, corner->x});
}

void RegionTracker::add_row(std::span<const Run> runs) {
  if (grouping_ != RasterGrouping::kRegion) {
    for (const Run& run : runs)
      classes_[grouping_ == RasterGrouping::kClass ? run.code : 0].add(run, measure_(run));
    return;
  }

  // Regions merge before any takes a run of this row, so that their sides end at the same height.
  regions_.assign(runs.size(), -1);
  for_each_contact(above_, runs, diagonals_, [&](size_t i, size_t j) {
    const int touched = root_of(above_regions_[i], parent_),
              own = regions_[j] < 0 ? touched : root_of(regions_[j], parent_);
    if (own != touched) outlines_[own].absorb(outlines_[touched]), parent_[touched] = own;
    regions_[j] = own;
  });
  for (const int region : above_regions_) settled_[region] = 0;
  for (size_t j = 0; j < runs.size(); ++j) {
    if (regions_[j] < 0) {
      if (unused_.empty())
        unused_.push_back(int(outlines_.size())), outlines_.emplace_back(), parent_.push_back(0),
            settled_.push_back(0);
      regions_[j] = unused_.back();
      unused_.pop_back();
      parent_[regions_[j]] = regions_[j];
      outlines_[regions_[j]].reset(runs[j].code);
    }
    regions_[j] = root_of(regions_[j], parent_);
    outlines_[regions_[j]].add(runs[j], measure_(runs[j]));
    if (keep_runs_) outlines_[regions_[j]].runs.push_back(runs[j]);
    if (runs[j].y == strip_.y || runs[j].y == strip_.bottom() - 1)
      outlines_[regions_[j]].border.push_back(runs[j]);
    settled_[regions_[j]] = 1;
  }
  for (const int region : above_regions_) {
    if (settled_[region]) continue;
    if (parent_[region] == region) done_(outlines_[region]);
    settled_[region] = 1;
    unused_.push_back(region);
  }
  above_.assign(runs.begin(), runs.end());
  std::swap(above_regions_, regions_);
}

void RegionTracker::finish() {
  add_row({});
  for (auto& [code, outline] : classes_) {
    outline.code = code;
    done_(outline);
  }
}

}  // namespace nephos
