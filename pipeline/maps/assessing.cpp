#include "pipeline/maps/assessing.h"

#include <filesystem>
#include <iomanip>

#include "core/text.h"
#include "geo/output/picture.h"

namespace nephos {
namespace {

using enum MapAssessment::Reference;

// Shapes that cover this much of the map are a census of it, and no sample.
constexpr double kCensusCover = 0.9;
// Of an area that has been through a spreadsheet, or a part of the map that is too small to matter.
constexpr double kNegligible = 0.005;

std::string percent(double share) { return text(std::setprecision(share > 0.99 ? 4 : 3), 100 * share, "%"); }

// The map in small, which is sampled before its colours are known.
class Overview {
 public:
  explicit Overview(const Rect& bounds) : picture_(bounds, 900, 4), codes_(picture_.grid.size()) {}

  void add(const RunRows& rows) {
    const int step = picture_.step;
    for (int y = round_up(rows.top, step); y < rows.bottom(); y += step) {
      for (const Run& run : rows.row(y)) {
        for (int x = divide_up(run.x, step); x < divide_up(run.end, step); ++x)
          codes_[size_t(y / step) * picture_.grid.cols + x] = run.code;
      }
    }
  }

  std::string base64_png(const MatchedClasses& matched) {
    for (size_t at = 0; at < codes_.size(); ++at) {
      if (const std::optional<int> code = codes_[at])
        *std::ranges::copy(matched.classes[matched.index_of(*code)].colour, &picture_.bytes[4 * at]).out =
            UINT8_MAX;
    }
    return picture_.base64_png();
  }

 private:
  Picture picture_;
  std::vector<std::optional<int>> codes_;
};

// How much of the strata lies on the map, as the share of their units that do tells.
struct SampledArea {
  double value = 0, variance = 0, without_units = 0;
};

SampledArea area_on_the_map(const std::vector<Reference::Stratum>& strata,
                            const std::vector<SampleUnit>& sample) {
  std::vector<double> units(strata.size()), inside(units);
  for (const auto& [observations, copies] : sample) {
    for (const Observation& each : observations) {
      units[each.stratum] += double(copies);
      if (each.mapped != kOffTheMap) inside[each.stratum] += double(copies);
    }
  }
  SampledArea found;
  for (size_t h = 0; h < strata.size(); ++h) {
    const double area = strata[h].area, share = units[h] > 0 ? inside[h] / units[h] : 0;
    found.value += area * share;
    found.variance += area * area * share * (1 - share) / greater(units[h] - 1, 1.0);
    found.without_units += units[h] > 0 ? 0 : area;
  }
  return found;
}

class Assessor {
 public:
  Assessor(const ClassMap& map, Reference reference, Tally tally, const AssessOptions& options)
      : reference_(std::move(reference)), tally_(std::move(tally)) {
    found.warnings = reference_.warnings;
    if (reference_.is_raster) name_raster_classes();
    if (tally_.zones.empty()) fail("The reference misses the map: ", reference_.why_outside);
    std::set<int> mapped;
    std::set<ReferenceClass> labels;
    for (const auto& [code, extent] : tally_.whole) mapped.insert(code);
    for (const auto& [zone, census] : tally_.zones) labels.insert(reference_.units.at(zone).label);
    matched = match_classes(map, mapped, labels, options.legend, found.warnings);
    found.classes = matched.classes;
    found.mapped_areas.resize(size());
    for (const auto& [code, extent] : tally_.whole) found.mapped_areas[matched.index_of(code)] = extent.area;
    found.area = total_of(tally_.whole).area;
    found.counts.assign(size(), std::vector<int64_t>(size()));

    double covered = 0;
    for_each_cell([&](int /*zone*/, int row, int column, const Extent& extent) {
      found.counts[row][column] += extent.pixels, covered += extent.area;
    });
    if (!(covered > 0)) fail("The reference lies only where ", map.source.name, " is off the Earth");
    if (const size_t outside = reference_.units.size() - tally_.zones.size();
        outside > 0 && !reference_.is_raster)
      warn(outside, " of ", reference_.units.size(), reference_.kind == kPoints ? " points" : " shapes",
           " lie outside the map or on its no-data, and are left out");
    const bool census =
        reference_.kind == kPolygons && reference_.strata.empty() && covered >= kCensusCover * found.area;
    found.reference = census ? kCensus : reference_.kind;
    found.reference == kCensus ? take_census(covered) : take_sample(options.random);
  }

  MapAssessment found;
  MatchedClasses matched;

 private:
  int size() const { return int(matched.classes.size()); }

  template <class... Parts>
  void warn(const Parts&... parts) {
    found.warnings.push_back(text(parts...));
  }

  template <class Use>
  void for_each_cell(Use use) const {
    for (const auto& [zone, census] : tally_.zones) {
      const int column = matched.indices.at(reference_.units.at(zone).label);
      for (const auto& [code, extent] : census) use(zone, matched.index_of(code), column, extent);
    }
  }

  // As in training labels, 0 is unlabelled, unless the map has it for a class or the raster names it.
  void name_raster_classes() {
    if (!tally_.whole.contains(0) && !reference_.units.contains(0)) tally_.zones.erase(0);
    for (const auto& [code, census] : tally_.zones)
      reference_.units.try_emplace(code, Reference::Unit{{code, ""}});
  }

  void take_census(double covered) {
    const double share = covered / found.area;
    found.probability_sample = share >= 1 - kNegligible;
    if (share < 1 - kNegligible)
      warn("The reference has a class for ", percent(share),
           " of the map, and that part is not a probability sample of the "
           "whole. All figures, the areas too, are of that part alone");
    std::vector areas(size(), std::vector<double>(size()));
    found.mapped_areas.assign(size(), 0), found.area = covered;
    for_each_cell([&](int /*zone*/, int row, int column, const Extent& extent) {
      areas[row][column] += extent.area, found.mapped_areas[row] += extent.area, found.units += extent.pixels;
    });
    found.accuracy = estimate_from_census(areas);
    std::vector<std::string> unchecked;
    for (const auto& [code, extent] : tally_.whole) {
      if (found.mapped_areas[matched.index_of(code)] == 0)
        unchecked.push_back(found.classes[matched.index_of(code)].name);
    }
    if (!unchecked.empty()) warn("The reference covers no pixel that is mapped as ", listed(unchecked));
  }

  void take_sample(bool declared_random) {
    const bool points = reference_.kind == kPoints, drawn = !reference_.strata.empty();
    found.units = int64_t(tally_.zones.size());
    if (drawn || declared_random || !points) found.probability_sample = drawn || declared_random;
    if (!drawn && !declared_random)
      warn(points
               ? "Nothing shows how these points were chosen. If that was by hand, and not at random over "
                 "the map or "
                 "within its classes, they are not a probability sample, and the figures can be far too kind"
               : "Shapes that were chosen by hand are not a probability sample. They favour clear cases, so "
                 "the figures "
                 "can be far too kind, and the intervals do not allow for that");
    std::vector<Reference::Stratum> strata = reference_.strata;
    for (int c = 0; !drawn && c < size(); ++c)
      strata.push_back({found.classes[c].name, found.mapped_areas[c]});
    std::vector<SampleUnit> sample = points ? point_sample() : cluster_sample();
    // They show how much of their stratum this map leaves out.
    for (const auto& [zone, unit] : reference_.units) {
      if (drawn && !tally_.zones.contains(zone))
        sample.push_back({{{unit.stratum, kOffTheMap, kOffTheMap, 1}}});
    }
    if (drawn) compare_strata(strata, sample);
    std::vector<double> areas;
    for (const Reference::Stratum& stratum : strata) areas.push_back(stratum.area);
    found.accuracy = estimate_from_sample(size(), areas, sample);
    warn_of_thin_strata(strata, points ? "point" : "shape");
    // The shares are of the sampled ground, and must not be spread over the rest.
    const SampledArea sampled = area_on_the_map(strata, sample);
    if (sampled.without_units > kNegligible * found.area) found.probability_sample = false;
    if (sampled.without_units > 0) found.area = lesser(found.area, sampled.value);
  }

  std::vector<SampleUnit> point_sample() const {
    std::map<std::array<int, 3>, int64_t> copies;
    const bool drawn = !reference_.strata.empty();
    for_each_cell([&](int zone, int row, int column, const Extent& /*pixel*/) {
      ++copies[{drawn ? reference_.units.at(zone).stratum : row, row, column}];
    });
    std::vector<SampleUnit> sample;
    for (const auto& [key, count] : copies) sample.push_back({{{key[0], key[1], key[2], 1}}, count});
    return sample;
  }

  std::vector<SampleUnit> cluster_sample() const {
    std::vector<SampleUnit> sample;
    int last = -1;
    for_each_cell([&](int zone, int row, int column, const Extent& extent) {
      if (zone != last) sample.emplace_back(), last = zone;
      if (!(extent.area > 0)) return;
      // Plots that were drawn within strata count alike, as points do.
      sample.back().observations.push_back(
          reference_.strata.empty() ? Observation{row, row, column, extent.area}
                                    : Observation{reference_.units.at(zone).stratum, row, column,
                                                  extent.area / total_of(tally_.zones.at(zone)).area});
    });
    return sample;
  }

  // A sample may have been drawn from another map, such as an earlier version of this one.
  void compare_strata(std::vector<Reference::Stratum>& strata, std::vector<SampleUnit>& sample) {
    std::vector<Reference::Stratum> by_class;
    for (int c = 0; c < size(); ++c) by_class.push_back({found.classes[c].name, found.mapped_areas[c]});
    std::map<int, int> class_of, stratum_of;
    found.other_strata = reference_.kind != kPoints;
    for (size_t i = 0; i < sample.size() && !found.other_strata; ++i) {
      const Observation& point = sample[i].observations.front();
      found.other_strata =
          point.mapped == kOffTheMap ||
          class_of.emplace(point.stratum, point.mapped).first->second != point.mapped ||
          stratum_of.emplace(point.mapped, point.stratum).first->second != point.stratum ||
          std::abs(by_class[point.mapped].area / strata[point.stratum].area - 1) > kNegligible;
    }
    if (!found.other_strata) {
      strata = by_class;
      for (SampleUnit& unit : sample) unit.observations.front().stratum = unit.observations.front().mapped;
      return;
    }
    const SampledArea sampled = area_on_the_map(strata, sample);
    const double rest = found.area - sampled.value - sampled.without_units;
    if (rest > kNegligible * found.area + 3 * std::sqrt(sampled.variance))
      strata.emplace_back() = {"the ground that the sample was not drawn from", rest};
    std::vector<std::string> unchecked;
    for (int c = 0; c < size(); ++c) {
      if (found.mapped_areas[c] > 0 &&
          std::accumulate(found.counts[c].begin(), found.counts[c].end(), int64_t{0}) < 2)
        unchecked.push_back(found.classes[c].name);
    }
    if (!unchecked.empty())
      warn("The sample was drawn from another map, and under two of its points are mapped as ",
           listed(unchecked));
  }

  void warn_of_thin_strata(const std::vector<Reference::Stratum>& strata, const char* unit) {
    for (const int count : {0, 1}) {
      std::vector<std::string> names;
      double area = 0;
      for (size_t h = 0; h < strata.size(); ++h) {
        if (strata[h].area > 0 && found.accuracy.units[h] == count)
          names.push_back(strata[h].name), area += strata[h].area;
      }
      if (names.empty()) continue;
      warn(count == 0 ? "No " : "Only one ", unit, " lies in ",
           names.size() > 1 ? "each of the strata " : "the stratum ", listed(names),
           ", and an interval needs two. ",
           count == 0 ? "The estimates leave that ground out, and the" : "The",
           " intervals are widened by its whole area, which is ", percent(area / found.area), " of the map");
    }
  }

  Reference reference_;
  Tally tally_;
};

}  // namespace

MapAssessment assess_map(const ClassMap& map, Reference reference, const AssessOptions& options,
                         const Progress& progress) {
  const Source& source = map.source;
  const Ground ground(source);
  Overview overview(source.bounds);
  Tally counted =
      tally(map, ground, reference.zones, progress, [&](const RunRows& rows) { overview.add(rows); });
  if (counted.whole.empty()) fail(source.name, " has no pixel with a class");
  // A client is not shown the folders.
  const auto file_name = [](const std::string& path) {
    return std::filesystem::path(path).filename().string();
  };
  const std::string reference_name = file_name(reference.name);
  Assessor assessor(map, std::move(reference), std::move(counted), options);
  MapAssessment& found = assessor.found;
  found.map_name = file_name(source.name), found.reference_name = reference_name, found.time = source.time;
  found.in_metres = !ground.crs().empty();
  if (!found.in_metres) found.warnings.push_back(found.map_name + kWithoutCrs);
  found.picture = overview.base64_png(assessor.matched);
  return std::move(found);
}

}  // namespace nephos
