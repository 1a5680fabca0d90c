#include "pipeline/band_matching.h"

#include <algorithm>
#include <regex>

#include "core/text.h"
#include "geo/names.h"

namespace nephos {
namespace {

// B02, b2, SR_B2 and "Band 2" are one name.
std::string comparable_band_name(const std::string& name) {
  static const std::regex numbered(R"((?:s[rt]_)?(?:b|band[ _]?)0*(\d+a?))");
  const std::string plain = comparable_name(name);
  std::smatch parts;
  return plain.size() < 16 && std::regex_match(plain, parts, numbered) ? "b" + parts.str(1) : plain;
}

std::string comparable_unit(const std::string& unit) {
  const std::string plain = comparable_name(unit);
  static const std::map<std::string, std::string> synonyms{
      {"kelvin", "k"}, {"degk", "k"},   {"percent", "%"},  {"metre", "m"},
      {"meter", "m"},  {"metres", "m"}, {"meters", "m"},   {"reflectance", "1"},
      {"none", ""},    {"unknown", ""}, {"unitless", "1"}, {"dimensionless", "1"}};
  return synonyms.contains(plain) ? synonyms.at(plain) : plain;
}

// Bands by their names, if those tell them apart. GDAL calls the bands of netCDF and ENVI files Band1 and so
// on, which says only where they stand.
std::map<std::string, int> by_name(const std::vector<std::string>& names) {
  std::map<std::string, int> numbers;
  size_t positional = 0;
  for (size_t i = 0; i < names.size(); ++i) {
    if (!names[i].empty() && !numbers.emplace(comparable_band_name(names[i]), int(i) + 1).second) return {};
    positional += names[i] == text("Band ", i + 1) || names[i] == text("Band", i + 1);
  }
  return positional == names.size() ? std::map<std::string, int>() : numbers;
}

// Whether two names that differ are different bands, such as B4 and B5, and not two words for one.
bool are_of_one_system(const std::string& a, const std::string& b) {
  const size_t letters = a.find_first_of("0123456789");
  return letters != std::string::npos && letters == b.find_first_of("0123456789") &&
         a.compare(0, letters, b, 0, letters) == 0 && a.size() - letters <= 3;
}

std::string listed(const std::vector<std::string>& names) {
  std::string list;
  for (size_t i = 0; i < lesser<size_t>(names.size(), 20); ++i) list += text(i ? ", '" : "'", names[i], "'");
  return names.size() > 20 ? list + " and more" : list;
}

// Which of the image's bands stands for each that is wanted; nothing if names cannot say.
std::optional<std::vector<int>> named_bands(const ModelInput& wanted, const std::vector<int>& needed,
                                            const std::string& owner, const Source& image, bool force) {
  const std::vector<std::string> own_names = input_of(image).band_names;
  const auto theirs = by_name(wanted.band_names), own = by_name(own_names);
  if (theirs.empty() || own.empty()) return std::nullopt;
  std::vector<int> order(wanted.bands, 1);
  for (const auto& [name, band] : theirs) order[band - 1] = own.contains(name) ? own.at(name) : 1;
  const auto missing = std::ranges::find_if_not(
      needed, [&](int band) { return own.contains(comparable_band_name(wanted.band_names[band - 1])); });
  if (missing == needed.end()) return order;
  const std::string& name = wanted.band_names[*missing - 1];
  const bool related = std::ranges::any_of(own, [&](const auto& entry) {
    return theirs.contains(entry.first) || are_of_one_system(entry.first, comparable_band_name(name));
  });
  if (related && !force && !name.empty())
    fail(image.name, " lacks the band '", name, "' of ", owner, ": it has ", listed(own_names),
         " (-force 1 takes bands by their order)");
  return std::nullopt;
}

void require_same_processing(const ModelInput& wanted, const std::vector<int>& needed,
                             const std::string& owner, const Source& image) {
  for (const auto& [key, what] :
       {std::pair(kSensor, "sensor"), {kLevel, "level"}, {kSunCorrected, "sun correction"}}) {
    if (wanted.processing.contains(key) && image.processing.contains(key) &&
        wanted.processing.at(key) != image.processing.at(key))
      fail("The ", what, " of ", image.name, " is '", image.processing.at(key), "', but that of ", owner,
           " is '", wanted.processing.at(key), "'", kRemedy);
  }
  for (const int band : wanted.band_units.empty() ? std::vector<int>() : needed) {
    const std::string &theirs = wanted.band_units[band - 1], &own = image.bands[band - 1].unit;
    if (!comparable_unit(theirs).empty() && !comparable_unit(own).empty() &&
        comparable_unit(theirs) != comparable_unit(own))
      fail("Band ", band, " of ", image.name, " is in '", own, "', but that of ", owner, " is in '", theirs,
           "'", kRemedy);
  }
}

}  // namespace

ModelInput input_of(const Source& image) {
  ModelInput input;
  input.bands = image.data_band_count();
  for (const BandInfo& band : std::span(image.bands).first(input.bands))
    input.band_names.push_back(band.name), input.band_units.push_back(band.unit);
  input.processing = image.processing;
  return input;
}

void match_bands(const ModelInput& wanted, const std::vector<int>& needed, const std::string& owner,
                 Source& image, bool force) {
  if (const auto order = named_bands(wanted, needed, owner, image, force)) {
    image.select_bands(*order);
  } else if (image.band_count() != wanted.bands && image.data_band_count() != wanted.bands) {
    fail(image.name, " has ", image.band_count(), image.band_count() == 1 ? " band" : " bands", ", but ",
         owner, " has ", wanted.bands, "; choose bands with a name like 'scene.tif?&bands=1'");
  }
  if (!force) require_same_processing(wanted, needed, owner, image);
}

}  // namespace nephos
