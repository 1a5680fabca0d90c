#include "pipeline/maps/map_series.h"

#include "core/text.h"
#include "geo/names.h"

namespace nephos {

MapSeries::MapSeries(size_t count, Opener open, bool concurrent)
    : open_(std::move(open)), concurrent_(concurrent) {
  std::map<int, size_t> named_by;
  for (size_t i = 0; i < count; ++i) {
    const auto source = open_(i);
    const ClassMap map(*source);
    given.push_back(source->name), names.push_back(source->stem.empty() ? source->name : source->stem);
    times.push_back(source->time);
    files.insert(files.end(), source->files.begin(), source->files.end());
    for (const auto& [code, name] : source->class_names) {
      const std::string& known = class_names.try_emplace(code, name).first->second;
      const size_t first = named_by.try_emplace(code, i).first->second;
      if (known != name && comparable_name(known) != comparable_name(name) && name_conflict.empty())
        name_conflict =
            text("Code ", code, " is '", known, "' in ", given[first], ", but '", name, "' in ", given[i]);
    }
  }
  if (std::set(names.begin(), names.end()).size() < count) names = given;
}

std::shared_ptr<Source> MapSeries::open(size_t index) const {
  const std::scoped_lock lock(opening_);
  return open_(index);
}

}  // namespace nephos
