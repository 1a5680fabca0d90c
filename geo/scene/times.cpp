#include "geo/scene/times.h"

#include <array>
#include <chrono>
#include <iomanip>
#include <map>
#include <regex>

#include <cpl_time.h>

#include "geo/gdal_support.h"

namespace nephos {
namespace {

using namespace std::chrono;

// Each has the groups year, month (empty for a day of the year), day, hour, minute, second and zone.
const std::array<std::regex, 2>& patterns() {
  const auto make = [](const std::string& date) {
    return std::regex(date +
                      R"((?:(?:[T_. -]?([01]\d|2[0-3])[:h-]?([0-5]\d)(?:[:m-]?([0-5]\d)(?:\.\d+|\d)?)?)"
                      R"(([+-]\d\d:\d\d)?|(?:T|(?=\d)|_(?=\d\d$))([01]\d|2[0-3]))(?!\d)|(?!\d)))");
  };
  static const std::array all{make(R"((?:^|\D)((?:19|20)\d\d)[-_:./]?(0[1-9]|1[0-2])[-_:./]?([0-3]\d))"),
                              make(R"((?:[._]A|_s|^L[A-Z]\d{7})((?:19|20)\d\d)()([0-3]\d\d))")};
  return all;
}

std::string formatted(int64_t seconds, const char* format) {
  tm parts{};
  CPLUnixTimeToYMDHMS(seconds, &parts);
  std::string words(32, '\0');
  words.resize(std::strftime(words.data(), words.size(), format, &parts));
  return words;
}

std::string time_of(const std::smatch& match) {
  const auto number = [&](int group) { return std::atoi(match.str(group).c_str()); };
  const year_month_day date = match.length(2) > 0
                                  ? year(number(1)) / number(2) / number(3)
                                  : year_month_day(sys_days(year(number(1)) / 1 / 0) + days(number(3)));
  if (!date.ok() || date.year() != year(number(1))) return "";
  sys_seconds time = sys_days(date) + hours(number(4) + number(8)) + minutes(number(5)) + seconds(number(6));
  if (const std::string zone = match.str(7); !zone.empty())
    time -= hours(number(7)) + minutes(std::stoi(zone[0] + zone.substr(4)));
  return formatted(time.time_since_epoch().count(), match[4].matched || match[8].matched ? "%FT%TZ" : "%F");
}

// Of a netCDF variable with one step in time, such as 30 "minutes since 2020-6-1 00:00".
std::string time_coordinate(GDALDataset& dataset) {
  static const std::map<std::string, double> units{
      {"seconds", 1}, {"minutes", 60}, {"hours", 3600}, {"days", 86400}};
  const std::string values = metadata(dataset, "NETCDF_DIM_time_VALUES"),
                    calendar = metadata(dataset, "time#calendar");
  const auto value =
      parse_number<double>(values.starts_with('{') ? values.substr(1, values.size() - 2) : values);
  std::string unit, since;
  char mark = 0;
  tm start{};
  std::istringstream words(metadata(dataset, "time#units"));
  words >> unit >> since >> start.tm_year >> mark >> start.tm_mon >> mark >> start.tm_mday;
  const bool is_usual = calendar.empty() || calendar == "standard" || calendar.ends_with("gregorian");
  if (!words || !value || !(std::abs(*value) < 1e12) || !units.contains(unit) || !is_usual) return "";
  words.ignore() >> start.tm_hour >> mark >> start.tm_min >> mark >> start.tm_sec;
  start.tm_year -= 1900, start.tm_mon -= 1;
  return formatted(CPLYMDHMSToUnixTime(&start) + std::llround(*value * units.at(unit)), "%FT%TZ");
}

}  // namespace

std::string time_in(const std::string& words) {
  // The day of the year comes first, since 2019110 and an hour could pass for a month and a day.
  for (const std::regex& pattern : {std::cref(patterns()[1]), std::cref(patterns()[0])}) {
    for (std::sregex_iterator match(words.begin(), words.end(), pattern), end; match != end; ++match) {
      if (std::string time = time_of(*match); !time.empty()) return time;
    }
  }
  return "";
}

double seconds_of(const std::string& time) {
  tm parts{};
  std::istringstream(time + "T00:00:00") >> std::get_time(&parts, "%Y-%m-%dT%H:%M:%S");
  return double(CPLYMDHMSToUnixTime(&parts));
}

std::string timestamp(double seconds) { return formatted(int64_t(seconds), "%FT%T.000Z"); }

std::string time_of(GDALDataset& dataset, const std::string& stem) {
  const auto item = [&](const char* key) { return metadata(dataset, key).substr(0, 100); };
  for (const std::string& words :
       {item(kTime), item("NC_GLOBAL#time_coverage_start"), item("time_coverage_start"),
        item("PRODUCT_START_TIME"), item("RANGEBEGINNINGDATE") + " " + item("RANGEBEGINNINGTIME"),
        item("ACQUISITIONDATETIME"), time_coordinate(dataset), stem, item("TIFFTAG_DATETIME")}) {
    // Compiling the patterns takes longer than many a command.
    if (std::ranges::count_if(words, [](char letter) { return letter >= '0' && letter <= '9'; }) < 7)
      continue;
    if (std::string time = time_in(words); !time.empty()) return time;
  }
  return "";
}

}  // namespace nephos
