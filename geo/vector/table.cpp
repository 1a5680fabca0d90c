// GDAL reads the table in the end, from a tidy copy in memory if need be.
#include "geo/vector/table.h"

#include <array>
#include <memory>
#include <optional>
#include <regex>
#include <utility>

#include <cpl_csv.h>

#include "geo/gdal_support.h"
#include "geo/place/crs.h"

namespace nephos {
namespace {

using Row = std::vector<std::string>;

constexpr std::string_view kEast = "x,lon,long,longitude,easting", kNorth = "y,lat,latitude,northing";

class Rows {
 public:
  Rows(const std::string& path, char separator)
      : file_(VSIFOpenL(path.c_str(), "rb"), VSIFCloseL), separator_{separator} {}

  // Without spaces around the cells, nor empty cells at the end.
  std::optional<Row> next() {
    const CPLStringList cells(
        file_ ? CSVReadParseLine3L(file_.get(), 100 << 20, separator_.c_str(), true, false, false, true)
              : nullptr);
    if (!cells.List()) return std::nullopt;
    ++number;
    Row row;
    for (int i = 0; i < cells.size(); ++i) {
      row.push_back(CPLString(cells[i]).Trim());
      padded |= row.back() != cells[i];
    }
    while (!row.empty() && row.back().empty()) row.pop_back();
    return row;
  }

  size_t number = 0;
  bool padded = false;  // whether any cell so far was

 private:
  std::unique_ptr<VSILFILE, decltype(&VSIFCloseL)> file_;
  std::string separator_;
};

bool is_among(const std::string& cell, std::string_view names) {
  return std::ranges::count(split(names, ','), lower_case(cell)) > 0;
}

bool is_header(const Row& row) {
  const auto has = [&](std::string_view names) {
    return std::ranges::any_of(row, [&](const std::string& cell) { return is_among(cell, names); });
  };
  return (has(kEast) && has(kNorth)) || has("wkt") || (has("class,code") && has("name,label,colour,color"));
}

struct Layout {
  char separator = ',';
  size_t header_number = 0;
  Row header;
  std::vector<bool> coordinates;  // by column

  static std::optional<Layout> of(const std::string& path) {
    for (const char separator : {',', ';', '\t', '|'}) {
      Rows rows(path, separator);
      for (auto row = rows.next(); row && rows.number <= 50; row = rows.next()) {
        if (!is_header(*row)) continue;
        Layout found{separator, rows.number, *row, {}};
        for (const std::string& name : *row)
          found.coordinates.push_back(is_among(name, kEast) || is_among(name, kNorth));
        return found;
      }
    }
    return std::nullopt;
  }

  // Calls visit(row, number) for each row below the header with something in it.
  template <class Visit>
  void for_each_row(const std::string& path, Visit visit) const {
    Rows rows(path, separator);
    for (auto row = rows.next(); row; row = rows.next()) {
      if (rows.number <= header_number || row->empty()) continue;
      if (row->size() > header.size()) {
        fail("Row ", rows.number, " of ", path, " has ", row->size(), " cells, but its header has ",
             header.size(), ": put quotes around a cell that holds the separator");
      }
      visit(*row, rows.number);
    }
  }
};

// The decimal mark that a number shows: none if it has no mark, or if that could as well group thousands.
char decimal_mark_in(const std::string& number) {
  const size_t last = number.find_last_of(".,");
  if (last == std::string::npos) return 0;
  const char mark = number[last], other = mark == '.' ? ',' : '.';
  if (number.find(mark) != last) return other;
  const size_t first_digit = number.find_first_not_of("+-");
  const bool groups = number.size() - last == 4 && last - first_digit >= 1 && last - first_digit <= 3 &&
                      number[first_digit] != '0';
  return groups ? 0 : mark;
}

char decimal_mark_of(const std::string& path, const Layout& layout) {
  char found = 0;
  std::string doubtful;
  layout.for_each_row(path, [&](const Row& row, size_t number) {
    for (size_t column = 0; column < row.size(); ++column) {
      if (!layout.coordinates[column] || row[column].find_first_of("0123456789") == std::string::npos)
        continue;
      const char mark = decimal_mark_in(row[column]);
      if (!mark && doubtful.empty() && row[column].find(',') != std::string::npos)
        doubtful = text("'", row[column], "' in row ", number);
      if (mark && std::exchange(found, mark) == (mark == '.' ? ',' : '.'))
        fail(path, " has both decimal points and decimal commas, as in '", row[column], "' in row ", number,
             ": use one");
    }
  });
  if (found || doubtful.empty()) return found ? found : '.';
  // A spreadsheet separates by semicolons where the comma is its decimal mark.
  if (layout.separator != ';')
    fail("The comma of ", doubtful, " of ", path,
         " may be decimal or group thousands: save numbers with a decimal point");
  return ',';
}

bool is_tidy(const std::string& path, const Layout& layout) {
  if (layout.separator != ',' || layout.header_number != 1) return false;
  Rows rows(path, ',');
  for (auto row = rows.next(); row; row = rows.next()) {
    if (rows.padded || row->empty() || row->size() > layout.header.size()) return false;
    for (size_t column = 0; column < row->size(); ++column) {
      if (layout.coordinates[column] && (*row)[column].find_first_of(", '\xC2\xE2") != std::string::npos)
        return false;
    }
  }
  return true;
}

void write_tidy(const std::string& path, const Layout& layout, const std::string& copy) {
  const char decimal = decimal_mark_of(path, layout);
  const std::unique_ptr<VSILFILE, decltype(&VSIFCloseL)> file(VSIFOpenL(copy.c_str(), "wb"), VSIFCloseL);
  const auto write = [&](const Row& row) {
    std::string line;
    for (const std::string& cell : row) line += "\"" + CPLString(cell).replaceAll('"', "\"\"") + "\",";
    line.back() = '\n';
    VSIFWriteL(line.data(), 1, line.size(), file.get());
  };
  write(layout.header);
  // Such as degrees and minutes, which must not run together.
  const std::regex misgrouped("\\d( |'|\u00A0|\u202F)+(\\d{1,2}|\\d{4,})(\\D|$)");
  layout.for_each_row(path, [&](Row& row, size_t line) {
    for (size_t column = 0; column < row.size(); ++column) {
      if (!layout.coordinates[column]) continue;
      CPLString number(row[column]);
      if (number.size() < 100 && number.find_first_of(" '\xC2\xE2") != std::string::npos &&
          std::regex_search(number, misgrouped))
        fail("'", number, "' in row ", line, " of ", path,
             " is not one number: write coordinates as decimals, without minutes");
      for (const char* grouping : {decimal == ',' ? "." : ",", " ", "'", "\u00A0", "\u202F"})
        number.replaceAll(grouping, "");
      row[column] = number.replaceAll(',', '.').replaceAll("\u2212", "-");
    }
    write(row);
  });
}

std::optional<std::string> sidecar(const std::string& path, const char* extension) {
  for (const CPLString& spelling : {CPLString(extension), CPLString(extension).toupper()}) {
    const std::string name = CPLResetExtension(path.c_str(), spelling);
    if (VSIStatBufL status; VSIStatL(name.c_str(), &status) == 0) return name;
  }
  return std::nullopt;
}

GDALDatasetUniquePtr open_tidy(const std::string& path) {
  const std::string east = text("X_POSSIBLE_NAMES=", kEast), north = text("Y_POSSIBLE_NAMES=", kNorth);
  const std::array<const char*, 3> options{east.c_str(), north.c_str(), nullptr};
  return open_dataset(path, GDAL_OF_VECTOR, options.data());
}

}  // namespace

bool is_table(const std::string& path) { return is_among(CPLGetExtension(path.c_str()), "csv,tsv,txt"); }

GDALDatasetUniquePtr open_table(const std::string& path) {
  const GdalErrors quiet;
  const std::optional<Layout> layout = Layout::of(path);
  if (const auto line = layout ? std::nullopt : Rows(path, '\n').next();
      line && !line->empty() && !CPLIsUTF8(line->front().c_str(), -1))
    fail(path, " is not UTF-8 text: save it as CSV in UTF-8");
  if (!layout || (EQUAL(CPLGetExtension(path.c_str()), "csv") && is_tidy(path, *layout)))
    return open_tidy(path);

  // An open file outlives its name.
  const std::string folder = text("/vsimem/nephos-", &layout);
  const std::unique_ptr<const char, decltype(&VSIRmdirRecursive)> removal(folder.c_str(), VSIRmdirRecursive);
  const std::string copy = text(folder, "/", CPLGetBasename(path.c_str()), ".csv");
  write_tidy(path, *layout, copy);
  if (const auto types = sidecar(path, "csvt"))
    CPLCopyFile(CPLResetExtension(copy.c_str(), "csvt"), types->c_str());
  GDALDatasetUniquePtr dataset = open_tidy(copy);
  dataset->SetDescription(path.c_str());
  return dataset;
}

std::string crs_beside(const std::string& path) {
  const GdalErrors quiet;
  const auto file = sidecar(path, "prj");
  if (!file) return "";
  const CPLStringList lines(CSLLoad2(file->c_str(), 1000, 100'000, nullptr));
  CPLString definition;
  for (int i = 0; i < lines.size(); ++i) definition += lines[i];
  definition.replaceAll("\uFEFF", "").Trim();
  OGRSpatialReference crs;
  if (crs.SetFromUserInput(definition, OGRSpatialReference::SET_FROM_USER_INPUT_LIMITATIONS) != OGRERR_NONE)
    fail(*file, " holds no CRS that can be read: it needs WKT, or a code such as EPSG:4326");
  return wkt(&crs);
}

std::string table_crs(const std::string& path, OGRLayer& table) {
  if (std::string given = crs_beside(path); !given.empty()) return given;
  const auto column = [&](std::string_view names) {
    int found = -1;
    for (const std::string_view name : split(names, ','))
      found = std::max(found, table.GetLayerDefn()->GetFieldIndex(std::string(name).c_str()));
    return found;
  };
  const int longitude = column("lon,long,longitude"), latitude = column("lat,latitude");
  if (longitude < 0 || latitude < 0 || column("x,easting,wkt") >= 0) return "";
  // A missing value may be written as −999.
  int rows = 0, in_degrees = 0;
  for (OGRFeatureUniquePtr row; rows < 100 && (row.reset(table.GetNextFeature()), row); ++rows)
    in_degrees +=
        std::abs(row->GetFieldAsDouble(longitude)) <= 360 && std::abs(row->GetFieldAsDouble(latitude)) <= 90;
  table.ResetReading();
  return 2 * in_degrees > rows ? crs_named("EPSG:4326") : "";
}

}  // namespace nephos
