#include "geo/extended_name.h"

#include "core/text.h"

namespace nephos {

ExtendedName::ExtendedName(const std::string& name) : path(name.substr(0, name.find('?'))) {
  if (path == name) return;
  for (const std::string_view option : split(std::string_view(name).substr(path.size() + 1), '&')) {
    const std::string_view key = split(option, '=').front();
    if (!key.empty()) options.emplace(key, option.substr(std::min(key.size() + 1, option.size())));
  }
}

std::vector<int> parse_band_list(const std::string& list, int count) {
  const auto number = [count](std::string_view word, int unless_given) {
    const int value = word.empty() ? unless_given : parse_number<int>(word).value_or(0);
    return value < 0 ? count + 1 + value : value;
  };
  std::vector<int> bands;
  for (const std::string_view item : split(list, ',')) {
    const auto ends = split(item, ':');
    const int first = number(ends.front(), 1), last = number(ends.back(), count);
    if (item.empty() || ends.size() > 2 || first < 1 || last < first || last > count) return {};
    for (int band = first; band <= last; ++band) bands.push_back(band);
  }
  return bands;
}

}  // namespace nephos
