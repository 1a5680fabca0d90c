#include "pipeline/maps/sampling.h"

#include <iomanip>
#include <unordered_map>

#include "core/accuracy/pixel_draw.h"
#include "geo/gdal_support.h"
#include "geo/vector/layers.h"
#include "geo/vector/vector_file.h"
#include "pipeline/maps/tally.h"

namespace nephos {
namespace {

// Those labels may be days of work.
void require_no_labels(const std::string& path) {
  std::error_code no_file;
  if (!std::filesystem::is_regular_file(path, no_file)) return;
  const GdalErrors quiet;
  const GDALDatasetUniquePtr dataset(GDALDataset::Open(path.c_str(), GDAL_OF_VECTOR));
  for (int i = 0; dataset && i < dataset->GetLayerCount(); ++i) {
    // In a sample, any field that the user has added may hold them.
    const bool is_sample = dataset->GetLayer(i)->FindFieldIndex(kStratumField, false) >= 0;
    const std::set<std::string> own{
        "x", "y", "point", kStratumField, kStratumNameField, kStratumAreaField, "pixel_size"};
    for (const auto& row : *dataset->GetLayer(i)) {
      for (int field = 0; field < row->GetFieldCount(); ++field) {
        const std::string name = lower_case(row->GetFieldDefnRef(field)->GetNameRef());
        if ((is_sample ? !own.contains(name) : name == "class") && *row->GetFieldAsString(field))
          fail(path, " has labels in its field '", name, "', which would be lost: choose another name");
      }
    }
  }
}

std::vector<SampleStratum> strata_of(const Census& census, const std::vector<double>& accuracies) {
  if (accuracies.size() != 1 && accuracies.size() != census.size())
    fail("-expected has ", accuracies.size(), " numbers, but the map has ", census.size(), " classes");
  std::vector<SampleStratum> strata;
  for (const auto& [code, extent] : census)
    strata.push_back({extent.area, extent.pixels, accuracies[strata.size() % accuracies.size()]});
  return strata;
}

// As runs of one pixel, in random order: labelling only the first points then still gives a random sample.
std::vector<Run> draw(const ClassMap& map, const Ground& ground, const std::map<int, int>& sizes, int seed,
                      const Progress& progress) {
  std::unordered_map<int, PixelDraw> draws;
  for (const auto& [code, size] : sizes) draws.try_emplace(code, size, seed);
  Ground::Areas area(ground);
  map.scan(progress, [&](const RunRows& rows) {
    for (const Run& run : rows.runs) {
      if (const auto found = draws.find(run.code); found != draws.end()) found->second.offer(run, area);
    }
  });
  std::vector<Run> points;
  for (auto& [code, each] : draws) {
    for (const auto& [key, x, y] : each.take()) points.push_back({y, x, x + 1, code});
  }
  std::ranges::sort(points, {},
                    [&](const Run& point) { return scramble(~(row_rank(seed, point.y) + point.x)); });
  return points;
}

}  // namespace

std::vector<std::string> write_sample(const ClassMap& map, const std::string& path,
                                      const SampleOptions& options, const Log& log,
                                      const Progress& progress) {
  const Source& source = map.source;
  require_distinct({path}, source.files);
  require_no_labels(path);
  const Ground ground(source);
  VectorFile file(path, ground.crs(), {"sample"}, wkbPoint,
                  {{"point", OFTInteger},
                   {"class", OFTInteger},
                   {kStratumField, OFTInteger},
                   {kStratumNameField, OFTString},
                   {kStratumAreaField, OFTReal},
                   {"pixel_size", OFTReal}});
  Census census = tally(map, ground, {}, part_of(progress, 0, 0.5)).whole;
  std::erase_if(census, [](const auto& entry) { return !(entry.second.area > 0); });  // off the Earth
  if (census.empty()) fail(source.name, " has no pixel with a class");
  const std::vector<SampleStratum> strata = strata_of(census, options.expected_accuracies);
  const std::vector<int> allocated = allocate(strata, options.design);
  std::map<int, int> sizes;
  for (const auto& [code, extent] : census) sizes.emplace(code, allocated[sizes.size()]);
  const std::vector<Run> points = draw(map, ground, sizes, options.seed, part_of(progress, 0.5, 1));

  Geometries geometry;
  for (int64_t number = 0; const auto& [y, x, end, code] : points) {
    const Point centre = ground.at({x + 0.5, y + 0.5}), below = ground.at({x + 0.5, y + 1.5});
    geometry.clear(), geometry.add(std::array{centre});
    file.write(geometry[0], std::array<FieldValue, 6>{++number,
                                                      {},
                                                      int64_t{code},
                                                      map.name_of(code),
                                                      census.at(code).area,
                                                      std::hypot(below.x - centre.x, below.y - centre.y)});
  }
  commit_together({&file.close()}, source.files);

  std::vector<std::string> summary;
  for (const auto& [code, size] : sizes) {
    summary.push_back(text(map.name_of(code), ": ", size, " points in ", std::setprecision(3),
                           100 * census.at(code).area / total_of(census).area, "% of the map"));
    if (size < 2) log.warning(text("Class '", map.name_of(code), "' has one pixel, too few for an interval"));
  }
  if (int(points.size()) < options.design.size.value_or(0))
    log.warning(text(source.name, " has only ", points.size(), " pixels, so all are in the sample"));
  summary.push_back(text(points.size(), " points are in ", path,
                         ". They should give the overall accuracy a standard error of about ",
                         std::setprecision(2), expected_standard_error(strata, allocated),
                         ". Fill in their field 'class', then run AssessMap"));
  return summary;
}

}  // namespace nephos
