#include "pipeline/maps/class_matching.h"

#include "core/text.h"
#include "geo/labels/legends.h"
#include "geo/names.h"

namespace nephos {
namespace {

// The map's classes by their own names and by the legend's, and by the keys that stand for those.
std::map<std::string, int> codes_by_name(const ClassMap& map, std::set<int> codes, const Legend& legend) {
  std::map<std::string, int> by_name;
  for (const auto& [code, name] : map.source.class_names) by_name.emplace(comparable_name(name), code);
  for (const LegendEntry& entry : legend) {
    if (const auto code = parse_number<int>(entry.key)) codes.insert(*code);
  }
  const std::vector<MapClass> classes = map.classes(codes, legend);
  for (const MapClass& each : classes) by_name.emplace(comparable_name(each.name), each.code);
  for (const Legend& each : {legend, cloud_legend_for(classes)}) {
    for (const LegendEntry& entry : each) {
      if (const auto found = by_name.find(comparable_name(entry.name)); found != by_name.end())
        by_name.emplace(comparable_name(entry.key), found->second);
    }
  }
  std::erase_if(by_name,
                [](const auto& entry) { return entry.first.empty() || parse_number<int>(entry.first); });
  return by_name;
}

std::string title_of(const ReferenceClass& each) {
  return each.name.empty() ? text(each.code.value_or(0)) : each.name;
}

}  // namespace

ReferenceClass ReferenceClass::of(const std::string& value, const std::string& file) {
  const std::optional<double> number = parse_number<double>(value);
  if (!number) return {{}, value};
  if (!(std::abs(*number) <= INT32_MAX) || *number != int(*number))
    fail("A class is a whole number or a name, but ", file, " has ", value, ": is -field the right one?");
  return {int(*number), ""};
}

int MatchedClasses::index_of(int code) const {
  return int(std::ranges::lower_bound(classes, code, {}, &MapClass::code) - classes.begin());
}

MatchedClasses match_classes(const ClassMap& map, const std::set<int>& mapped,
                             const std::set<ReferenceClass>& reference, const Legend& legend,
                             std::vector<std::string>& warnings) {
  if (reference.size() > kMaxClasses)
    fail("The reference has ", reference.size(), " classes, and the limit is ", kMaxClasses,
         ": is it the right file and -field?");
  std::map<std::string, int> by_name = codes_by_name(map, mapped, legend);
  std::map<ReferenceClass, int> codes;
  std::set<int> named;
  for (const ReferenceClass& each : reference) {
    const auto found = by_name.find(comparable_name(each.name));
    if (found == by_name.end()) continue;
    const auto has_name = [&](int code) { return comparable_name(map.name_of(code)) == found->first; };
    const bool by_code = each.code && has_name(*each.code);
    if (!by_code && std::ranges::count_if(mapped, has_name) > 1)
      fail("Several classes of ", map.source.name, " are named '", each.name,
           "': label with their codes, or merge them");
    named.insert(codes[each] = by_code ? *each.code : found->second);
  }
  std::set<int> all = mapped;
  all.insert(named.begin(), named.end());
  std::map<int, std::string> new_names;
  for (const ReferenceClass& each : reference) {
    if (codes.contains(each) || !each.code || (named.contains(*each.code) && !each.name.empty())) continue;
    const int code = codes[each] = *each.code;
    if (map.name_of(code) == text(code)) {
      if (!each.name.empty() || (code == kOtherCode && !mapped.contains(code)))
        new_names[code] = each.name.empty() ? "Other" : each.name;
    } else if (!each.name.empty() && each.name != text(code)) {
      warnings.push_back(text("The reference's '", each.name, "' is taken for the map's '", map.name_of(code),
                              "', since both have code ", code));
    }
    all.insert(code);
  }
  for (const ReferenceClass& each : reference) {
    if (codes.contains(each)) continue;
    const int last =
        greater(*all.rbegin(), map.source.class_names.empty() ? 0 : map.source.class_names.rbegin()->first);
    const int code = codes[each] =
        by_name.try_emplace(comparable_name(each.name), lesser(last, INT32_MAX - 1) + 1).first->second;
    all.insert(code), new_names.emplace(code, each.name);
  }

  MatchedClasses matched{map.classes(all, legend), {}};
  for (MapClass& each : matched.classes) {
    if (new_names.contains(each.code) && each.name == text(each.code)) each.name = new_names.at(each.code);
  }
  std::vector<std::string> lacking, own, theirs;
  for (const auto& [each, code] : codes) {
    const std::string& name = matched.classes[matched.indices[each] = matched.index_of(code)].name;
    if (!mapped.contains(code) && std::ranges::count(lacking, name) == 0) lacking.push_back(name);
    theirs.push_back(title_of(each));
  }
  for (const int code : mapped) own.push_back(map.name_of(code));
  if (std::ranges::none_of(codes, [&](const auto& entry) { return mapped.contains(entry.second); }))
    fail("The reference has the classes ", listed(theirs), ", but ", map.source.name, " has ", listed(own),
         ": check -field, or name the map's codes with -legend");
  if (!lacking.empty())
    warnings.push_back(text("The reference has classes that the map lacks: ", listed(lacking),
                            ". All of their area counts as an error"));
  return matched;
}

}  // namespace nephos
