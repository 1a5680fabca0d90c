#include "pipeline/maps/area_table.h"

#include "core/text.h"
#include "geo/scene/times.h"
#include "geo/vector/table.h"

namespace nephos {
namespace {

bool has_numbered_zones(const Zoning& zoning) {
  return zoning.by_id || (zoning.zones && (zoning.zones->first_type == OFTInteger ||
                                           zoning.zones->first_type == OFTInteger64));
}

std::vector<VectorFile::Column> columns_of(const Zoning& zoning) {
  std::vector<VectorFile::Column> columns{{"scene", OFTString}, {"time", OFTString}};
  if (zoning.zones) columns.push_back({"zone", has_numbered_zones(zoning) ? OFTInteger64 : OFTString});
  if (zoning.cell_size) columns.insert(columns.end(), {{"cell_x", OFTReal}, {"cell_y", OFTReal}});
  columns.insert(columns.end(), {{"class", OFTInteger},
                                 {"name", OFTString},
                                 {"pixels", OFTInteger64},
                                 {"area", OFTReal},
                                 {"fraction", OFTReal}});
  return columns;
}

FieldValue text_or_null(const std::string& words) { return words.empty() ? FieldValue() : FieldValue(words); }

// So that no pixel counts twice in a zone whose features overlap.
void merge_overlaps(std::vector<Run>& runs) {
  std::ranges::sort(runs, {}, [](const Run& run) { return std::tie(run.y, run.code, run.x); });
  std::vector<Run> merged;
  for (const Run& run : runs) {
    Run* last = merged.empty() ? nullptr : &merged.back();
    last && last->y == run.y && last->code == run.code && last->end >= run.x
        ? void(last->end = greater(last->end, run.end))
        : merged.push_back(run);
  }
  runs = std::move(merged);
}

}  // namespace

AreaTable::AreaTable(const MapSeries& maps, const Zoning& zoning, const std::string& path, bool with_plot,
                     std::set<int> known, const Progress& progress)
    : codes(std::move(known)),
      zoning_(zoning),
      crs_(maps.open(0)->georeference.interpolable().ground_crs()),
      with_squares_(zoning.cell_size && !is_spreadsheet(path)),
      file_(path, with_squares_ ? crs_ : "", {"areas"}, with_squares_ ? wkbPolygon : wkbNone,
            columns_of(zoning)) {
  std::map<std::string, int> zones;
  for (size_t i = 0; zoning.zones && i < zoning.zones->features.size(); ++i) {
    const Shapes::Feature& feature = zoning.zones->features[i];
    const auto [zone, is_new] =
        zones.try_emplace(zoning.by_id ? text(feature.id) : feature.values[0], int(zones.size()));
    if (is_new) zone_names_.push_back(zone->first);
    zone_of_feature_.push_back(zone->second);
  }
  zone_used_.resize(zones.size());
  plot.within_zones = zoning.zones.has_value();
  const auto count = [&](size_t i, const Progress& own) {
    const auto source = maps.open(i);
    const auto grid = grid_of(*source);
    return Counted{grid, source->time, source->class_names,
                   tally(ClassMap(*source), grid->ground, grid->zones, own)};
  };
  maps.for_each(progress, count, [&](size_t i, const Counted& counted) {
    write(maps.names[i], counted);
    if (with_plot) add_to_plot(maps.names[i], counted);
  });
  plot.in_metres = maps_without_crs_.empty();
}

std::shared_ptr<const AreaTable::Grid> AreaTable::grid_of(const Source& map) {
  const std::scoped_lock lock(laying_out_);
  if (last_grid_ && last_grid_->bounds == map.bounds && last_grid_->georeference == map.georeference)
    return last_grid_;
  const auto grid = std::make_shared<Grid>(Grid{map.bounds, map.georeference, Ground(map)});
  if (zoning_.cell_size) {
    if (!same_crs(grid->ground.crs(), crs_) || grid->ground.crs().empty() != crs_.empty())
      fail(map.name,
           " is in another CRS than the first map, so their cells would differ: give a grid of polygons to "
           "-vec");
    grid->zones = std::bind_front(&Cells::runs, &grid->cells.emplace(map, grid->ground, *zoning_.cell_size));
  } else if (zoning_.zones) {
    const ShapesToPixels to_pixels = zoning_.zones->over(map);
    std::vector<Run> runs;
    for (size_t i = 0; const Shapes::Feature& feature : zoning_.zones->features) {
      const int zone = zone_of_feature_[i++];
      if (!feature.geometry) continue;
      for (const auto& part : to_pixels(*feature.geometry))
        std::ranges::copy(pixels_of(*part, map.bounds, zone), std::back_inserter(runs));
    }
    merge_overlaps(runs);
    grid->zones = zone_runs(std::move(runs));
  }
  return last_grid_ = grid;
}

void AreaTable::write(const std::string& scene, const Counted& counted) {
  const auto& [whole, zones] = counted.tally;
  for (const auto& [code, extent] : whole) codes.insert(code);
  if (counted.grid->ground.crs().empty()) maps_without_crs_.push_back(scene);
  if (counted.grid->zones ? zones.empty() : whole.empty()) return empty_maps_.push_back(scene);
  if (counted.class_names.empty()) fewest_codes_ = lesser(fewest_codes_, codes.size());
  const FieldValue time = text_or_null(counted.time);
  if (!counted.grid->zones) return write_rows({scene, time}, {}, whole, counted);
  Geometries square;
  for (const auto& [zone, census] : zones) {
    if (const auto& cells = counted.grid->cells) {
      const std::array<Point, 4> corners = cells->corners(zone);
      square.clear(), square.add(corners);
      write_rows({scene, time, corners[0].x, corners[0].y}, with_squares_ ? square[0] : Wkb(), census,
                 counted);
    } else {
      const std::optional<int64_t> number =
          has_numbered_zones(zoning_) ? parse_number<int64_t>(zone_names_[zone]) : std::nullopt;
      write_rows({scene, time, number ? FieldValue(*number) : text_or_null(zone_names_[zone])}, {}, census,
                 counted);
      zone_used_[zone] = true;
    }
  }
}

// A class that is absent gets a row too, or a mean over the rows would be too high.
void AreaTable::write_rows(std::vector<FieldValue> row, const Wkb& geometry, const Census& census,
                           const Counted& counted) {
  Census all = census;
  for (const auto& [code, extent] : counted.tally.whole) all.try_emplace(code);
  for (const auto& [code, name] : counted.class_names) all.try_emplace(code);
  if (counted.class_names.empty()) {
    for (const int code : codes) all.try_emplace(code);
  }
  const double total = total_of(census).area;
  const size_t common = row.size();
  for (const auto& [code, extent] : all) {
    row.resize(common);
    row.insert(row.end(), {int64_t{code},
                           counted.class_names.contains(code) ? counted.class_names.at(code) : FieldValue(),
                           extent.pixels, extent.area, finite_or_null(extent.area / total)});
    file_.write(geometry, row);
  }
}

void AreaTable::add_to_plot(const std::string& scene, const Counted& counted) {
  const auto add = [](const Census& census, AreaPlot::Entry& entry) {
    for (const auto& [code, extent] : census) entry.areas[code] += extent.area;
  };
  AreaPlot::Entry& entry = plot.scenes.emplace_back(AreaPlot::Entry{scene, counted.time});
  if (!counted.time.empty()) entry.seconds = seconds_of(counted.time);
  if (!zoning_.zones) return add(counted.tally.whole, entry);
  while (plot.zones.size() < lesser(zone_names_.size(), AreaPlot::kMostBars + 1))
    plot.zones.push_back({zone_names_[plot.zones.size()]});
  for (const auto& [zone, census] : counted.tally.zones) {
    add(census, entry);
    if (size_t(zone) < plot.zones.size()) add(census, plot.zones[zone]);
  }
}

void AreaTable::report(const MapSeries& maps, const Log& log) const {
  std::vector<std::string> unused;
  for (size_t zone = 0; zone < zone_names_.size(); ++zone) {
    if (!zone_used_[zone]) unused.push_back(zone_names_[zone]);
  }
  if (zoning_.zones && unused.size() == zone_names_.size())
    fail("No zone has the centre of a classified pixel: ", zoning_.zones->why_outside(*maps.open(0)));
  if (!unused.empty())
    log.warning("These zones have no classified pixel in any map, and so no row: " + listed(unused));
  if (!empty_maps_.empty())
    log.warning(text("These maps have no classified pixel", zoning_.zones ? " in any zone: " : ": ",
                     listed(empty_maps_)));
  if (!maps_without_crs_.empty())
    log.warning("These maps have no CRS, so their areas are in their own units, not in square metres: " +
                listed(maps_without_crs_));
}

}  // namespace nephos
