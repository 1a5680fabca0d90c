#include "core/training/samples.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>

#include "core/random.h"

namespace nephos {
namespace {

struct Area {
  int image, group;
  float width;
  int64_t size = 0;
  std::vector<Run> runs;
};

// Hands out seats one at a time to whoever has most weight for each seat, as in Sainte-Laguë's method.
std::vector<int> apportion(const std::vector<Area>& areas, int seats, uint64_t seed) {
  std::vector<int> shares(areas.size());
  // The random part breaks the ties between points.
  const auto claim = [&](size_t i) {
    return std::pair(
        std::sqrt(double(areas[i].size)) / (shares[i] + 0.5 + uniform(seed + areas[i].group) / 8), i);
  };
  std::priority_queue<std::pair<double, size_t>> claims;
  for (size_t i = 0; i < areas.size(); ++i) claims.push(claim(i));
  for (; seats > 0 && !claims.empty(); --seats) {
    const size_t i = claims.top().second;
    claims.pop();
    if (++shares[i] < areas[i].size) claims.push(claim(i));
  }
  return shares;
}

// One pixel from each of `count` equal stretches of the area's rows.
void draw_from(const Area& area, int count, uint64_t seed, std::vector<Sample>& out) {
  auto run = area.runs.begin();
  int64_t passed = 0;
  for (int i = 0; i < count; ++i) {
    const int64_t first = area.size * i / count, end = area.size * (i + 1) / count;
    const int64_t chosen = first + int64_t(scramble(seed + i) % uint64_t(end - first));
    while (passed + run->length() <= chosen) passed += run++->length();
    out.push_back({area.image, run->x + int(chosen - passed), run->y, run->code, area.group, area.group,
                   area.width, area.width > 0 ? float(area.size) : 0});
  }
}

std::map<int, std::vector<Area>> areas_by_class(const std::vector<LabelledPixels>& images) {
  std::map<int, std::vector<Area>> by_class;
  int numbered = 0;
  for (int image = 0; image < int(images.size()); ++image) {
    const Regions regions = connect(images[image].areas);
    std::vector<Area> areas;
    for (size_t r = 0; r < regions.area.size(); ++r) {
      areas.push_back({image, numbered++, float(regions.chord[r]), int64_t(regions.area[r]), {}});
    }
    for (size_t i = 0; i < regions.of_run.size(); ++i)
      areas[regions.of_run[i]].runs.push_back(images[image].areas[i]);
    for (const Run& point : images[image].points) areas.push_back({image, numbered++, 0, 1, {point}});
    for (Area& area : areas) by_class[area.runs.front().code].push_back(std::move(area));
  }
  return by_class;
}

uint64_t hash_of_cell(const Run& run) {
  constexpr int kSide = 64;
  return scramble(scramble(uint64_t(run.code) << 32 | uint64_t(run.y / kSide)) + run.x / kSide);
}

}  // namespace

std::optional<int> LabelledPixels::code_at(int x, int y) const {
  for (const std::vector<Run>* runs : {&areas, &points}) {
    const auto [first, end] = std::equal_range(runs->begin(), runs->end(), Run{y, 0, 0, 0},
                                               [](const Run& a, const Run& b) { return a.y < b.y; });
    const auto found = std::find_if(first, end, [x](const Run& run) { return x >= run.x && x < run.end; });
    if (found != end) return found->code;
  }
  return std::nullopt;
}

void RunSampler::add(const Run& run) {
  const auto [entry, is_new] = by_class_.try_emplace(run.code);
  if (hash_of_cell(run) <= entry->second.limit) entry->second.runs.push_back(run);
  thin(entry->second);
  for (auto other = by_class_.begin(); is_new && other != by_class_.end(); ++other) thin(other->second);
}

void RunSampler::thin(Kept& kept) const {
  constexpr size_t kAllRuns = size_t{1} << 19, kLeastShare = 4096;
  while (kept.runs.size() > greater(kAllRuns / by_class_.size(), kLeastShare)) {
    kept.limit /= 2;
    std::erase_if(kept.runs, [&](const Run& run) { return hash_of_cell(run) > kept.limit; });
  }
}

std::vector<Run> RunSampler::runs() const {
  std::vector<Run> all;
  for (const auto& [code, kept] : by_class_) all.insert(all.end(), kept.runs.begin(), kept.runs.end());
  std::ranges::sort(all, {}, [](const Run& run) { return std::pair(run.y, run.x); });
  return all;
}

std::vector<ImagePixel> pixels_of(const std::vector<Sample>& samples) {
  std::vector<ImagePixel> pixels;
  for (const Sample& sample : samples) pixels.push_back({sample.image, sample.x, sample.y});
  return pixels;
}

void merge_twin_places(std::vector<Sample>& samples) {
  if (std::ranges::none_of(samples, [](const Sample& sample) { return sample.twin.has_value(); })) return;
  struct Extent {
    const Sample* first;
    int left, top, right, bottom;
  };
  std::map<int, Extent> by_place;
  for (const Sample& sample : samples) {
    const auto [image, x, y] = sample.ground();
    Extent& extent = by_place.try_emplace(sample.place, Extent{&sample, x, y, x, y}).first->second;
    extent = {extent.first, lesser(extent.left, x), lesser(extent.top, y), greater(extent.right, x + 1),
              greater(extent.bottom, y + 1)};
  }
  std::vector<Extent> extents;
  for (const auto& [place, extent] : by_place) extents.push_back(extent);
  const auto group = [](const Extent& extent) {
    return std::pair(extent.first->ground().image, extent.first->code);
  };
  std::ranges::stable_sort(extents, {},
                           [&](const Extent& extent) { return std::pair(group(extent), extent.left); });
  std::vector<int> parent(by_place.rbegin()->first + 1);
  std::iota(parent.begin(), parent.end(), 0);
  for (auto a = extents.begin(); a != extents.end(); ++a) {
    for (auto b = a + 1; b != extents.end() && group(*b) == group(*a) && b->left <= a->right; ++b) {
      if (a->first->image == b->first->image || a->top > b->bottom || b->top > a->bottom) continue;
      const int root = root_of(a->first->place, parent);
      parent[root_of(b->first->place, parent)] = root;
    }
  }
  for (Sample& sample : samples) sample.group = sample.place = root_of(sample.place, parent);
}

std::vector<Sample> draw_samples(const std::vector<LabelledPixels>& images, int per_class, uint64_t seed) {
  std::vector<Sample> samples;
  seed = scramble(seed);
  for (const auto& [code, areas] : areas_by_class(images)) {
    const std::vector<int> shares = apportion(areas, per_class, seed);
    for (size_t i = 0; i < areas.size(); ++i) {
      draw_from(areas[i], shares[i], scramble(seed ^ areas[i].group), samples);
    }
  }
  return samples;
}

}  // namespace nephos
