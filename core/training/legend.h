// Names and colours for classes.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/model/model.h"

namespace nephos {

struct LegendEntry {
  std::string key;   // a class as it is labelled: its text or its code
  std::string name;  // may be empty
  std::optional<Colour> colour;
};
using Legend = std::vector<LegendEntry>;

// The entry whose key or name is that. Letter case, spaces, '_' and '-' do not matter.
const LegendEntry* find_entry(const Legend& legend, const std::string& name);

// A class whose name or code is a key takes the entry's name. A class without a colour gets the one that its
// name suggests, or else the one that it has in the image, if `seen` has that by code, and in both cases as
// nearly as leaves it distinct. Others get the colours least like those taken.
void apply_legend(const Legend& legend, std::vector<MapClass>& classes,
                  const std::map<int, Colour>& seen = {});

}  // namespace nephos
