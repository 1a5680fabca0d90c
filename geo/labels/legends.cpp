#include "geo/labels/legends.h"

#include <ogrsf_frmts.h>

#include "cloud_legend.h"
#include "geo/gdal_support.h"
#include "geo/names.h"
#include "geo/vector/layers.h"

namespace nephos {

Legend read_legend(const std::string& path) {
  const auto dataset = open_vectors(path);
  if (dataset->GetLayerCount() == 0) fail("The legend ", path, " has no table");
  OGRLayer& table = *dataset->GetLayer(0);
  const auto column = [&](const char* name, const char* other) {
    return greater(table.GetLayerDefn()->GetFieldIndex(name), table.GetLayerDefn()->GetFieldIndex(other));
  };
  const int key = column("class", "code"), name = column("name", "label"), colour = column("colour", "color");
  if (key < 0 || (name < 0 && colour < 0))
    fail("The first row of the legend ", path, " must name its columns: class, and name or colour");
  Legend legend;
  for (const auto& row : table) {
    const auto cell = [&](int index) -> std::string {
      return trimmed(index < 0 ? "" : row->GetFieldAsString(index));
    };
    if (cell(key).empty()) continue;
    require_utf8(cell(key) + " " + cell(name), path);
    legend.push_back({cell(key), cell(name),
                      cell(colour).empty() ? std::nullopt : std::optional(parse_colour(cell(colour)))});
  }
  return legend;
}

void respell_keys(Legend& legend, const std::vector<MapClass>& classes) {
  std::map<std::string, std::string> spellings;
  for (const MapClass& each : classes) spellings.emplace(comparable_name(each.name), each.name);
  for (LegendEntry& entry : legend) {
    if (const auto found = spellings.find(comparable_name(entry.key)); found != spellings.end())
      entry.key = found->second;
  }
}

Legend cloud_legend_for(const std::vector<MapClass>& classes) {
  Legend legend;
  const auto rows = split(kCloudLegend, '\n');
  for (const std::string_view row : std::span(rows).subspan(1, rows.size() - 2)) {
    const auto cells = split(row, ',');
    legend.push_back({std::string(cells[0]), std::string(cells[1]), parse_colour(std::string(cells[2]))});
  }
  const size_t known =
      std::ranges::count_if(classes, [&](const MapClass& each) { return find_entry(legend, each.name); });
  return 2 * known >= classes.size() ? legend : Legend();
}

}  // namespace nephos
