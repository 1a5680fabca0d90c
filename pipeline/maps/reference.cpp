#include "pipeline/maps/reference.h"

#include <iomanip>
#include <unordered_set>

#include "geo/gdal_support.h"
#include "geo/scene/open_source.h"
#include "geo/scene/regridded.h"
#include "geo/vector/layers.h"
#include "geo/vector/shapes.h"
#include "pipeline/maps/sampling.h"

namespace nephos {
namespace {

using enum MapAssessment::Reference;
enum Value { kClass, kStratum, kStratumName, kStratumArea };

Reference of_raster(const std::string& path, const Source& map) {
  const auto raster = open_codes(path);
  raster->require_class_raster();
  const auto regridded = on_grid_of(map, raster);
  Reference reference;
  reference.is_raster = true, reference.files = raster->files;
  reference.why_outside = text(path, " has no class wherever ", map.name, " has one");
  for (const auto& [code, name] : raster->class_names) reference.units[code] = {{code, name}};
  reference.zones = [regridded, classes = std::make_shared<ClassMap>(*regridded)](const Rect& strip) {
    std::vector<Run> runs = classes->read(strip).runs;
    std::unordered_set<int> codes;
    for (const Run& run : runs) codes.insert(run.code);
    require_few_classes(codes.size(), regridded->name);
    return runs;
  };
  return reference;
}

// Where shapes of one class overlap, the first has the pixel. Where classes do, none has. Returns how many
// pixels are lost so.
size_t separate(std::vector<Run>& runs, const std::map<int, Reference::Unit>& units, int cols) {
  constexpr int kFree = -1, kContested = -2;
  std::ranges::stable_sort(runs, {}, &Run::y);
  std::vector<Run> apart;
  std::vector<int> owners(cols, kFree);
  size_t contested = 0;
  for (auto first = runs.begin(), last = first; first != runs.end(); first = last) {
    for (; last != runs.end() && last->y == first->y; ++last) {
      for (int& owner : std::span(owners).subspan(last->x, last->length())) {
        if (owner == kFree) {
          owner = last->code;
        } else if (owner != kContested && units.at(owner).label != units.at(last->code).label) {
          owner = kContested, ++contested;
        }
      }
    }
    for (const Run& run : std::span(first, last)) {
      for (int x = run.x, end = x; x < run.end; x = end) {
        const int owner = owners[x];
        while (end < run.end && owners[end] == owner) owners[end++] = kFree;
        if (owner >= 0) apart.push_back({run.y, x, end, owner});
      }
    }
  }
  runs = std::move(apart);
  return contested;
}

// Returns the index of each stratum, by its value.
std::map<std::string, int> read_strata(const Shapes& shapes, Reference& reference) {
  std::map<std::string, int> indices;
  bool has_strata = false;
  for (const auto& [id, geometry, values] : shapes.features) {
    has_strata |= !values[kStratum].empty();
    if (values[kStratum].empty() || values[kStratumArea].empty()) continue;
    // A spreadsheet may have given it a decimal comma.
    const double area =
        parse_number<double>(CPLString(values[kStratumArea]).replaceAll(',', '.')).value_or(NAN);
    if (!(area > 0 && std::isfinite(area)))
      fail(shapes.name, " has '", values[kStratumArea], "' for an area in ", kStratumAreaField);
    const auto [found, is_new] = indices.try_emplace(values[kStratum], int(indices.size()));
    if (is_new)
      reference.strata.push_back({values[values[kStratumName].empty() ? kStratum : kStratumName], area});
    if (std::abs(reference.strata[found->second].area / area - 1) > 1e-4)
      fail("Stratum '", reference.strata[found->second].name, "' has two areas in ", shapes.name,
           ", so its points are from different samples: assess one at a time");
  }
  if (has_strata && indices.empty())
    reference.warnings.push_back(
        text("The reference has the field ", kStratumField, " but not ", kStratumAreaField,
             ", so the map's classes are taken for its strata. If they were others, the figures are wrong"));
  return indices;
}

// As R, pandas and spreadsheets write a missing value.
bool is_missing(const std::string& value, const Source& map) {
  const auto is_that_class = [&](const auto& entry) { return entry.second == value; };
  return value.empty() || (std::ranges::count(split("NA,N/A,#N/A,NaN,nan,NULL", ','), value) > 0 &&
                           std::ranges::none_of(map.class_names, is_that_class));
}

// Tells the points that are there a second time, as when files were merged.
class Repeats {
 public:
  bool is_one(const OGRGeometry& shape, const ReferenceClass& label, const std::string& file) {
    if (!OGR_GT_IsSubClassOf(shape.getGeometryType(), wkbPoint)) return false;
    const std::pair place(shape.toPoint()->getX(), shape.toPoint()->getY());
    const auto [first, is_new] = labels_.try_emplace(place, label);
    if (first->second != label)
      fail(std::setprecision(10), file, " gives the point at ", place.first, ", ", place.second,
           " two classes: keep one");
    count += !is_new;
    return !is_new;
  }

  size_t count = 0;

 private:
  std::map<std::pair<double, double>, ReferenceClass> labels_;
};

Reference of_shapes(const Shapes& shapes, const std::string& field, const Source& map) {
  const bool points = std::ranges::all_of(shapes.features, [](const Shapes::Feature& each) {
    return !each.geometry || each.geometry->getDimension() == 0;
  });
  Reference reference;
  reference.kind = points ? kPoints : kPolygons, reference.files = shapes.files;
  reference.why_outside = shapes.why_outside(map);
  const std::map<std::string, int> strata = read_strata(shapes, reference);
  if (!strata.empty() && (EQUAL(field.c_str(), kStratumField) || EQUAL(field.c_str(), kStratumNameField)))
    fail("-field ", field, " is the map's own answer: label the points in the field 'class'");
  const ShapesToPixels to_pixels = shapes.over(map);
  std::vector<Run> runs;
  size_t unlabelled = 0, added = 0;
  Repeats repeats;
  for (const auto& [id, geometry, values] : shapes.features) {
    const bool labelled = geometry && !is_missing(values[kClass], map);
    const bool drawn = strata.empty() || (!values[kStratum].empty() && !values[kStratumArea].empty());
    unlabelled += !labelled, added += labelled && !drawn;
    if (!labelled || !drawn) continue;
    const Reference::Unit unit{ReferenceClass::of(values[kClass], shapes.name),
                               strata.empty() ? 0 : strata.at(values[kStratum])};
    if (repeats.is_one(*geometry, unit.label, shapes.name)) continue;
    int zone = int(reference.units.size());
    reference.units[zone] = unit;
    const size_t start = runs.size();
    for (const auto& part : to_pixels(*geometry)) {
      if (points && runs.size() > start)
        reference.units[++zone] = unit;  // each point of a multipoint is a unit
      std::vector<Run> own = pixels_of(*part, map.bounds, zone);
      if (own.empty() && part->getDimension() == 2) own = pixel_inside(*part, map.bounds, zone);
      runs.insert(runs.end(), own.begin(), own.end());
    }
  }
  if (reference.units.empty())
    fail(shapes.name, " has no feature with both a geometry and a value in '", field, "': label it first");
  std::vector<std::string>& warnings = reference.warnings;
  if (unlabelled > 0)
    warnings.push_back(text(unlabelled, " of the reference's ", shapes.features.size(),
                            " features have no class or no geometry, and are left out. If they were the hard "
                            "cases, the map looks better than it is"));
  if (repeats.count > 0)
    warnings.push_back(text(repeats.count, " points repeat others, and count only once"));
  if (added > 0)
    warnings.push_back(text(added, " points were not drawn with the rest of the sample, and are left out"));
  if (const size_t contested = points ? 0 : separate(runs, reference.units, map.bounds.cols); contested > 0)
    warnings.push_back(text(contested, " pixels lie in shapes of different classes, and are left out"));
  reference.zones = zone_runs(std::move(runs));
  return reference;
}

}  // namespace

Reference read_reference(const std::string& path, const std::string& field, const std::string& layer,
                         const Source& map) {
  const auto dataset = open_vectors(path, true);
  Reference reference =
      dataset
          ? of_shapes(Shapes(*dataset, layer, {field, kStratumField, kStratumNameField, kStratumAreaField}),
                      field, map)
          : of_raster(path, map);
  reference.name = path, reference.files.push_back(path);
  return reference;
}

}  // namespace nephos
