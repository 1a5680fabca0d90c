#include "pipeline/ranges.h"

#include "core/text.h"
#include "pipeline/ranks/task_pool.h"

namespace nephos {

Range RangeChoice::resolve(std::optional<Range> automatic, int band) const {
  if (by_band.contains(band)) return by_band.at(band);
  const double given = low.value_or(high.value_or(0));
  const Range found = automatic.value_or(Range{given, given}),
              range{low.value_or(found.low), high.value_or(found.high)};
  const bool ascending = range.low < range.high || (range.low == range.high && !complete(band));
  if (!ascending)
    fail("The range of band ", band, " would run from ", range.low, " to ", range.high,
         ": its minimum must be below its maximum");
  return range;
}

std::map<int, Range> parse_band_ranges(const std::vector<std::string>& words) {
  std::map<int, Range> ranges;
  for (const std::string& word : words) {
    const auto parts = split(word, ':');
    const double low = parts.size() == 3 ? parse_number<double>(parts[1]).value_or(NAN) : NAN,
                 high = parse_number<double>(parts.back()).value_or(NAN);
    if (!(low <= high && std::isfinite(high - low)))
      fail("A band's range is written like 2:0:255, for band, minimum and maximum, not '", word, "'");
    if (!ranges.emplace(parse_band(parts[0]), Range{low, high}).second)
      fail("Band ", parts[0], " is given two ranges");
  }
  return ranges;
}

std::map<int, std::optional<Range>> automatic_ranges(Source& source, const std::vector<int>& bands,
                                                     const Team& team) {
  const std::vector<Rect> all = windows(source.file_block.cropped(source.bounds), source.bounds,
                                        (size_t{8} << 20) / source.bytes_per_pixel(bands));
  std::map<int, RangeSampler> samplers;
  Block block;
  const auto sample = [&](size_t strip) {
    source.read(all[strip], bands, block);
    for (const int band : bands) samplers[band].add(block, band);
    return Message();
  };
  TaskPool{all.size(), 1, sample, [](size_t, const Message&) {}}.run(team);
  std::map<int, std::optional<Range>> ranges;
  for (const int band : bands) {
    RangeSampler merged;
    for (Message& part : team.gather(Message::of(samplers[band]))) merged.merge(part.take<RangeSampler>());
    team.broadcast(Message::of(merged.range())).take(ranges[band]);
  }
  return ranges;
}

void find_ranges(Recipe& recipe, Source& source, const RangeChoice& choice, const Team& team) {
  std::vector<int> open = recipe.textured_bands();
  std::erase_if(open, [&](int band) { return choice.complete(band); });
  std::map<int, std::optional<Range>> found;
  if (!open.empty()) found = automatic_ranges(source, open, team);
  for (const int band : recipe.textured_bands()) recipe.ranges[band] = choice.resolve(found[band], band);
}

}  // namespace nephos
