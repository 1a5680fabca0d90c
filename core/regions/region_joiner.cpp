#include "core/regions/region_joiner.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace nephos {
namespace {

struct Seam {
  std::vector<Run> runs;  // ascending
  std::vector<size_t> owners;
};

Seam seam_at(int y, const std::vector<Outline>& outlines) {
  std::vector<std::pair<Run, size_t>> owned;
  for (size_t i = 0; i < outlines.size(); ++i) {
    for (const Run& run : outlines[i].border) {
      if (run.y == y) owned.emplace_back(run, i);
    }
  }
  std::ranges::sort(owned, {}, [](const auto& pair) { return pair.first.x; });
  Seam seam;
  for (const auto& [run, owner] : owned) seam.runs.push_back(run), seam.owners.push_back(owner);
  return seam;
}

}  // namespace

void RegionJoiner::add_strip(const Rect& strip, std::vector<Outline> pieces) {
  if (grouping_ != RasterGrouping::kRegion) {
    for (Outline& piece : pieces) classes_[piece.code].absorb(piece);
    return;
  }
  std::vector<Outline> all = std::exchange(open_, {});
  std::ranges::move(pieces, std::back_inserter(all));
  std::vector<size_t> parent(all.size());
  std::iota(parent.begin(), parent.end(), 0);
  const Seam above = seam_at(strip.y - 1, all), below = seam_at(strip.y, all);
  for_each_contact(above.runs, below.runs, diagonals_, [&](size_t i, size_t j) {
    const size_t upper = root_of(above.owners[i], parent), lower = root_of(below.owners[j], parent);
    if (upper != lower) all[upper].absorb(all[lower]), parent[lower] = upper;
  });
  for (size_t i = 0; i < all.size(); ++i) {
    if (parent[i] != i) continue;
    std::erase_if(all[i].border, [&](const Run& run) { return run.y != strip.bottom() - 1; });
    all[i].border.empty() ? done_(all[i]) : open_.push_back(std::move(all[i]));
  }
}

void RegionJoiner::finish() {
  for (Outline& outline : open_) done_(outline);
  for (auto& [code, outline] : classes_) {
    outline.code = code;
    done_(outline);
  }
}

}  // namespace nephos
