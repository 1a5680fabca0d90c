#include "pipeline/ranges.h"

#include "core/text.h"
#include "pipeline/ranks/task_pool.h"

namespace nephos {

std::map<int, RangeSampler> sample_values(Source& source, const std::vector<int>& bands, const Team& team) {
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
  for (const int band : bands) {
    RangeSampler merged;
    for (Message& part : team.gather(Message::of(samplers[band]))) merged.merge(part.take<RangeSampler>());
    team.broadcast(Message::of(merged)).take(samplers[band]);
  }
  return samplers;
}

void find_levels(Recipe& recipe, Source& source, const LevelChoice& choice, const Team& team) {
  std::vector<int> open = recipe.textured_bands();
  std::erase_if(open, [&](int band) { return !choice.needs_sample(band); });
  std::map<int, RangeSampler> found;
  if (!open.empty()) found = sample_values(source, open, team);
  for (const int band : recipe.textured_bands()) choice.apply(found[band], band, recipe);
}

void log_levels(const Recipe& recipe, const Log& log) {
  for (const auto& [band, range] : recipe.ranges) {
    const std::string spacing = recipe.uneven.contains(band) ? recipe.uneven.at(band).spacing : "even";
    log.info(text("Band ", band, ": ", recipe.levels, " levels from ", range.low, " to ", range.high, ", in ",
                  spacing == "quantile" ? "equal-probability (quantile)" : spacing, " steps"));
  }
}

std::map<std::string, std::string> level_metadata(const Recipe& recipe) {
  std::map<std::string, std::string> items{{"NEPHOS_LEVELS", text(recipe.levels)}};
  for (const auto& [band, range] : recipe.ranges)
    items[text("NEPHOS_RANGE_B", band)] = text(exact_text(range.low), " ", exact_text(range.high));
  for (const auto& [band, steps] : recipe.uneven) {
    items[text("NEPHOS_SPACING_B", band)] = steps.spacing;
    std::string& cuts = items[text("NEPHOS_CUTS_B", band)];
    for (const double cut : steps.cuts) cuts += text(cuts.empty() ? "" : " ", exact_text(cut));
  }
  return items;
}

}  // namespace nephos
