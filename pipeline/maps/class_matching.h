// Which of a map's classes a reference means.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "pipeline/maps/class_map.h"

namespace nephos {

// What an interpreter gives to a point that is none of the map's classes.
constexpr int kOtherCode = -1;

struct ReferenceClass {
  std::optional<int> code;
  std::string name;  // may be empty if it has a code
  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the 0 of a comparison for a pointer
  auto operator<=>(const ReferenceClass&) const = default;

  // A field's value: a whole number, or else a name.
  static ReferenceClass of(const std::string& value, const std::string& file);
};

struct MatchedClasses {
  std::vector<MapClass> classes;          // of both, by ascending code
  std::map<ReferenceClass, int> indices;  // in those

  int index_of(int code) const;
};

// Names decide before codes. A name that the map lacks gets the next free code. `legend` may give the name or
// the code that a value stands for. Refuses a reference that has no class in common with the map.
MatchedClasses match_classes(const ClassMap& map, const std::set<int>& mapped,
                             const std::set<ReferenceClass>& reference, const Legend& legend,
                             std::vector<std::string>& warnings);

}  // namespace nephos
