// The area of each class, by map and by zone or cell, as one table.
#pragma once

#include "core/accuracy/area_plot.h"
#include "geo/vector/shapes.h"
#include "geo/vector/vector_file.h"
#include "pipeline/maps/cells.h"
#include "pipeline/maps/map_series.h"

namespace nephos {

struct Zoning {
  std::optional<Shapes> zones;  // named by their one value, or by their ids if `by_id`
  bool by_id = false;
  std::optional<double> cell_size;
};

class AreaTable {
 public:
  // Maps without class names get a row for each of the `known` codes, and for those of the maps before them.
  AreaTable(const MapSeries& maps, const Zoning& zoning, const std::string& path, bool with_plot,
            std::set<int> known, const Progress& progress);

  // Whether a code turned up too late for an earlier map.
  bool lacks_rows() const { return fewest_codes_ < codes.size(); }
  void report(const MapSeries& maps, const Log& log) const;

  const StagedFile& close() { return file_.close(); }
  size_t rows() const { return file_.rows(); }

  std::set<int> codes;  // that some map has a pixel of
  AreaPlot plot;        // without its classes

 private:
  // What maps on one grid have in common.
  struct Grid {
    Rect bounds;
    Georeference georeference;
    Ground ground;
    std::optional<Cells> cells = {};
    ZoneRuns zones = {};
  };
  struct Counted {
    std::shared_ptr<const Grid> grid;
    std::string time;
    std::map<int, std::string> class_names;
    Tally tally;
  };

  std::shared_ptr<const Grid> grid_of(const Source& map);
  void write(const std::string& scene, const Counted& counted);
  void write_rows(std::vector<FieldValue> row, const Wkb& geometry, const Census& census,
                  const Counted& counted);
  void add_to_plot(const std::string& scene, const Counted& counted);

  const Zoning& zoning_;
  std::string crs_;  // of the first map
  bool with_squares_;
  VectorFile file_;
  std::vector<std::string> zone_names_;
  std::vector<int> zone_of_feature_;
  std::vector<bool> zone_used_;
  std::vector<std::string> empty_maps_, maps_without_crs_;
  size_t fewest_codes_ = SIZE_MAX;  // that a map without names has rows for
  std::mutex laying_out_;
  std::shared_ptr<const Grid> last_grid_;
};

}  // namespace nephos
