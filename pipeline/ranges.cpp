#include "pipeline/ranges.h"

#include "core/text.h"
#include "pipeline/mpi/farm.h"
#include "pipeline/mpi/team.h"

namespace nephos {

Range RangeChoice::resolve(std::optional<Range> automatic, int band) const {
  const double given = low.value_or(high.value_or(0));
  const Range found = automatic.value_or(Range{given, given}),
              range{low.value_or(found.low), high.value_or(found.high)};
  const bool ascending = range.low < range.high || (range.low == range.high && !complete());
  if (!ascending)
    fail("The range of band ", band, " would run from ", range.low, " to ", range.high,
         ": its minimum must be below its maximum");
  return range;
}

std::map<int, std::optional<Range>> automatic_ranges(Source& source, const std::vector<int>& bands) {
  const std::vector<Rect> all = strips(source, bands, size_t{8} << 20);
  std::map<int, RangeSampler> samplers;
  Block block;
  const auto sample = [&](size_t strip) {
    source.read(all[strip], bands, block);
    for (const int band : bands) samplers[band].add(block, band);
    return Message();
  };
  Farm{all.size(), 1, sample, [](size_t, const Message&) {}}.run();
  std::map<int, std::optional<Range>> ranges;
  for (const int band : bands) {
    RangeSampler merged;
    for (Message& part : team::gather(Message::of(samplers[band]))) merged.merge(part.take<RangeSampler>());
    team::broadcast(Message::of(merged.range())).take(ranges[band]);
  }
  return ranges;
}

void find_ranges(Recipe& recipe, Source& source, const RangeChoice& choice) {
  const std::vector<int> bands = recipe.textured_bands();
  std::map<int, std::optional<Range>> found;
  if (!choice.complete() && !bands.empty()) found = automatic_ranges(source, bands);
  for (const int band : bands) recipe.ranges[band] = choice.resolve(found[band], band);
}

}  // namespace nephos
