#include "core/texture/level_choice.h"

#include <algorithm>
#include <span>

#include "core/text.h"

namespace nephos {
namespace {

Steps logarithmic(Range range, int levels) {
  Steps steps{"logarithmic", {}};
  // In long double, so that a cut such as 10 or 64 is exact.
  const long double first = std::log2(static_cast<long double>(range.low)),
                    last = std::log2(static_cast<long double>(range.high));
  for (int level = 1; level < levels; ++level)
    steps.cuts.push_back(double(std::exp2(first + (last - first) * level / levels)));
  return steps;
}

// Each level takes an equal share of what those before it have left, so a value that is very common uses up
// only one (Haralick, Shanmugam and Dinstein, 1973).
Steps quantiles(std::span<const double> sorted, Range range, int levels) {
  Steps steps{"quantile", {}};
  for (int left = levels; left > 1; --left) {
    if (!sorted.empty()) {
      const double aim = sorted[sorted.size() / left];
      const auto first = std::ranges::lower_bound(sorted, aim), end = std::ranges::upper_bound(sorted, aim);
      const auto share = sorted.begin() + ptrdiff_t(sorted.size() / left);
      sorted = {first == sorted.begin() || (end != sorted.end() && end - share < share - first) ? end : first,
                sorted.end()};
    }
    // Levels that are left over lie above the range.
    steps.cuts.push_back(sorted.empty() ? std::nextafter(range.high, HUGE_VAL) : sorted.front());
  }
  return steps;
}

// Whether one level has most of the values, and not just because most are the same.
bool collapses(std::span<const double> values, const Quantiser& quantise, double most) {
  std::vector<int> counts(quantise.levels);
  for (const double value : values) ++counts[quantise(value)];
  const auto fullest = std::ranges::max_element(counts);
  if (*fullest <= most * double(values.size())) return false;
  std::vector<double> own;
  std::ranges::copy_if(values, std::back_inserter(own),
                       [&](double value) { return quantise(value) == fullest - counts.begin(); });
  std::ranges::sort(own);
  ptrdiff_t commonest = 0, distinct = 0;
  for (auto first = own.begin(), end = first; first != own.end(); first = end, ++distinct)
    end = std::upper_bound(first, own.end(), *first), commonest = greater(commonest, end - first);
  constexpr int kFewValues = 4;
  return distinct > kFewValues &&
         double(*fullest - commonest) > most * double(std::ssize(values) - commonest);
}

// Zeros, which radar has in its shadows, have no logarithm. So the range starts among the values above them.
Range above_zero(std::vector<double> values, Range range) {
  std::erase_if(values, [](double value) { return value <= 0; });
  if (range.low > 0 || values.empty()) return range;
  const auto least = values.begin() + std::ssize(values) / 1000;
  std::ranges::nth_element(values, least);
  return {*least, range.high};
}

bool suits_logarithms(std::span<const double> values, Range positive, int levels) {
  return positive.low > 0 && positive.low < positive.high &&
         !collapses(values, {positive, levels, logarithmic(positive, levels).cuts.data()}, 0.25);
}

}  // namespace

Range LevelChoice::range(std::optional<Range> automatic, int band) const {
  if (by_band.contains(band)) return {by_band.at(band).front(), by_band.at(band).back()};
  const double given = low.value_or(high.value_or(0));
  const Range found = automatic.value_or(Range{given, given}),
              ends{low.value_or(found.low), high.value_or(found.high)};
  if (!(ends.low < ends.high || (ends.low == ends.high && !is_fixed(band))))
    fail("The range of band ", band, " would run from ", ends.low, " to ", ends.high,
         ": its minimum must be below its maximum");
  return ends;
}

void LevelChoice::apply(const RangeSampler& sample, int band, Recipe& recipe) const {
  Range& ends = recipe.ranges[band] = range(sample.range(), band);
  if (has_cuts(band)) {
    recipe.uneven[band] = {"given", {by_band.at(band).begin() + 1, by_band.at(band).end() - 1}};
    return;
  }
  std::vector<double> values = sample.values();
  const bool automatic = spacing == "auto";
  const int judged = greater(recipe.levels, 32);  // among few levels a full one is usual
  if (automatic ? is_fixed(band) || !collapses(values, {ends, judged}, 0.7) : spacing == "even") return;

  const Range positive = low || by_band.contains(band) ? ends : above_zero(values, ends);
  if (automatic ? ends.low < 0 || !suits_logarithms(values, positive, judged) : spacing == "quantile") {
    std::ranges::sort(values);
    for (double& value : values) value = std::clamp(value, ends.low, ends.high);
    recipe.uneven[band] = quantiles(values, ends, recipe.levels);
    return;
  }
  const auto negative = std::ranges::count_if(values, [](double value) { return value < 0; });
  if (!(positive.low > 0 && positive.low <= positive.high) || 2 * negative > std::ssize(values))
    fail("Logarithmic levels need values above 0, but the range of band ", band, " is ", ends.low, " to ",
         ends.high, ends.low < 0 ? ": decibels are logarithmic already" : "");
  recipe.uneven[band] = logarithmic(ends = positive, recipe.levels);
}

std::map<int, std::vector<double>> parse_band_ranges(const std::vector<std::string>& words) {
  std::map<int, std::vector<double>> ranges;
  for (const std::string& word : words) {
    const auto parts = split(word, ':');
    std::vector<double> edges;
    for (const std::string_view part : std::span(parts).subspan(1))
      edges.push_back(parse_number<double>(part).value_or(NAN));
    if (edges.size() < 2 || !std::ranges::all_of(edges, [](double edge) { return std::isfinite(edge); }) ||
        edges.front() > edges.back())
      fail("A band's range is written like 2:0:255, for band, minimum and maximum, not '", word, "'");
    if (!ranges.emplace(parse_band(parts[0]), edges).second) fail("Band ", parts[0], " is given two ranges");
  }
  return ranges;
}

}  // namespace nephos
