#include "core/texture/zones/zonal_texture.h"

#include "core/parallel.h"
#include "core/text.h"
#include "core/texture/plan.h"
#include "core/texture/zones/maximal_correlation.h"

namespace nephos {
namespace {

// The whole number nearest the mean of a + b. About it, the moments of a billion like pairs do not cancel.
int centre_of(std::span<const PairCounts::Cell> cells) {
  uint64_t sum = 0, pairs = 0;
  for (const auto [a, b, count] : cells) sum += count * (a + b), pairs += count;
  return pairs > 0 ? int((sum + pairs / 2) / pairs) : 0;
}

}  // namespace

void adapt_to_zones(Recipe& recipe) {
  std::vector<Feature> distinct;
  for (Feature feature : recipe.features) {
    if (feature.basis() == Basis::kPixel)
      fail("A zone has no one pixel: use stats.mean, which is in grey levels");
    feature.radius = {};
    if (std::ranges::count(distinct, feature) == 0) distinct.push_back(feature);
  }
  recipe.features = distinct;
}

ZonalTexture::ZonalTexture(Recipe recipe, std::vector<Zone> zones)
    : features(zones.size() * recipe.features.size(), NAN),
      pixels(zones.size()),
      recipe_(std::move(recipe)),
      zones_(std::move(zones)) {
  recipe_.validate_levels();
  for (size_t f = 0; f < recipe_.features.size(); ++f) {
    const Feature& feature = recipe_.features[f];
    const bool of_runs = feature.basis() == Basis::kWindowRuns;
    for (const Offset offset : feature.directions.offsets()) {
      const auto is_it = [&](const Count& each) {
        return each.band == feature.band && each.offset == offset && each.of_runs == of_runs;
      };
      auto count = std::ranges::find_if(counts_, is_it);
      if (count == counts_.end()) count = counts_.insert(count, {feature.band, offset, of_runs});
      count->features.push_back(f);
      count->needs.bits |= needs_of(feature.statistic->formula).bits;
      count->histograms = histograms_for(count->needs);
      rows_above_ = greater(rows_above_, std::abs(offset.dy));
    }
  }
  for (size_t i = 0; i < zones_.size(); ++i) {
    if (zones_[i].box.rows > 0) waiting_.push_back(i);
  }
  std::ranges::stable_sort(waiting_, std::greater(), [&](size_t i) { return zones_[i].box.y; });
}

Rect ZonalTexture::begin_strip(const Rect& strip) {
  for (; !waiting_.empty() && zones_[waiting_.back()].box.y < strip.bottom(); waiting_.pop_back())
    open_.push_back({waiting_.back(), {}});
  int left = strip.right(), right = strip.x;
  for (const OpenZone& open : open_)
    left = lesser(left, zones_[open.zone].box.x), right = greater(right, zones_[open.zone].box.right());
  strip_ = strip;
  return {left, strip.y - rows_above_, greater(right - left, 0), strip.rows + rows_above_};
}

void ZonalTexture::add(const Block& block) {
  for (const int band : recipe_.bands()) planes_[band].fill(block, band, recipe_.quantiser(band), block.rect);
  std::vector<std::optional<PairCounts>> scratch(omp_get_max_threads());
  const auto advance_count = [&](OpenZone& open, size_t count) {
    std::optional<PairCounts>& pairs = scratch[omp_get_thread_num()];
    advance(zones_[open.zone], counts_[count], open.partials[count],
            pairs ? *pairs : pairs.emplace(recipe_.levels));
  };
  // Threads share out many zones whole, and a few large ones by their offsets.
  const bool are_few = open_.size() < 4 * scratch.size();
  if (are_few) {
    for (OpenZone& open : open_) open.partials.resize(counts_.size());
    parallel_for(open_.size() * counts_.size(),
                 [&](size_t i) { advance_count(open_[i / counts_.size()], i % counts_.size()); });
  }
  const cpu::LevelPlane& first = planes_.at(recipe_.features.front().band);
  parallel_for(open_.size(), [&](size_t i) {
    OpenZone& open = open_[i];
    open.partials.resize(counts_.size());
    for (size_t count = 0; !are_few && count < counts_.size(); ++count) advance_count(open, count);
    const Zone& zone = zones_[open.zone];
    const Rect part = zone.box.cropped(strip_);
    int64_t valid = 0;
    for (int y = part.y; y < part.bottom(); ++y) {
      for (const Run& run : zone.rows.row(y))
        valid += run.length() -
                 std::count(first.right_from(run.x, y), first.right_from(run.end, y), kInvalidLevel);
    }
    pixels[open.zone] += valid;
    if (zone.box.bottom() <= strip_.bottom()) finish(open);
  });
  std::erase_if(open_, [](const OpenZone& open) { return open.partials.empty(); });
}

void ZonalTexture::advance(const Zone& zone, const Count& count, Partial& partial, PairCounts& pairs) const {
  const Rect part = zone.box.cropped(strip_);
  const cpu::LevelPlane& plane = planes_.at(count.band);
  if (count.of_runs) {
    partial.runs.add_rows(zone, count.offset, plane, part.y, part.bottom());
  } else {
    pairs.add(partial.cells);
    count_pairs(zone, count.offset, plane, part.y, part.bottom(), pairs);
    partial.cells = pairs.take();
  }
  if (part.bottom() < zone.box.bottom()) return partial.cells.shrink_to_fit();

  const int centre = centre_of(partial.cells);
  const Sums sums =
      count.of_runs ? partial.runs.sums() : pairs.sums(partial.cells, count.histograms, centre, count_bits_);
  if (sums[kPairs] == 0) return;
  partial.values.reserve(count.features.size());
  for (const size_t f : count.features) {
    const Statistic* statistic = recipe_.features[f].statistic;
    partial.values.push_back(statistic == &kMaximalCorrelation
                                 ? maximal_correlation(partial.cells)
                                 : evaluate(statistic->formula, sums, centre + 1));
  }
}

void ZonalTexture::finish(OpenZone& open) {
  std::vector<double> totals(recipe_.features.size()), directions(totals.size());
  for (size_t c = 0; c < counts_.size(); ++c) {
    const std::vector<double>& values = open.partials[c].values;
    for (size_t i = 0; i < values.size(); ++i)
      totals[counts_[c].features[i]] += values[i], ++directions[counts_[c].features[i]];
  }
  for (size_t f = 0; f < totals.size(); ++f)
    features[open.zone * totals.size() + f] = directions[f] > 0 ? totals[f] / directions[f] : NAN;
  open.partials = std::vector<Partial>();
}

}  // namespace nephos
