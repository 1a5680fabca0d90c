#include "core/training/legend.h"

#include <algorithm>
#include <map>

#include "core/text.h"
#include "core/training/palette.h"

namespace nephos {
namespace {

std::string plain(std::string_view words) {
  std::string letters = lower_case(words);
  if (parse_number<int>(words)) return letters;  // −1 is not 1
  std::erase_if(letters, [](char letter) { return letter == ' ' || letter == '_' || letter == '-'; });
  return letters;
}

// The entry that each class is keyed by, or null. A key that is the name of one class is no other's code.
std::vector<const LegendEntry*> keyed_entries(const Legend& legend, const std::vector<MapClass>& classes) {
  std::map<std::string, const LegendEntry*> by_key;
  for (const LegendEntry& entry : legend) by_key.emplace(plain(entry.key), &entry);
  std::vector<const LegendEntry*> found;
  for (const MapClass& each : classes) found.push_back(by_key[plain(each.name)]);
  for (const MapClass& each : classes) by_key.erase(plain(each.name));
  for (size_t i = 0; i < classes.size(); ++i) {
    if (!found[i]) found[i] = by_key[text(classes[i].code)];
  }
  return found;
}

}  // namespace

const LegendEntry* find_entry(const Legend& legend, const std::string& name) {
  const auto found = std::ranges::find_if(legend, [wanted = plain(name)](const LegendEntry& entry) {
    return plain(entry.key) == wanted || plain(entry.name) == wanted;
  });
  return found == legend.end() ? nullptr : &*found;
}

void apply_legend(const Legend& legend, std::vector<MapClass>& classes, const std::map<int, Colour>& seen) {
  std::vector<Colour> taken;
  std::vector<MapClass*> colourless;
  const std::vector<const LegendEntry*> keyed = keyed_entries(legend, classes);
  for (size_t i = 0; i < classes.size(); ++i) {
    MapClass& each = classes[i];
    const LegendEntry* entry = keyed[i] ? keyed[i] : find_entry(legend, each.name);
    if (keyed[i] && !entry->name.empty()) each.name = entry->name;
    entry && entry->colour ? taken.push_back(each.colour = *entry->colour) : colourless.push_back(&each);
  }
  std::erase_if(colourless, [&](MapClass* each) {
    const std::optional<Colour> usual = usual_colour(each->name);
    if (usual) taken.push_back(each->colour = distinct_near(*usual, taken));
    return usual.has_value();
  });
  for (MapClass* each : colourless) {
    const auto own = seen.find(each->code);
    taken.push_back(each->colour = own == seen.end() ? least_like(taken) : distinct_near(own->second, taken));
  }
}

}  // namespace nephos
