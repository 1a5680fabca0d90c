#include "core/training/legend.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/text.h"

namespace nephos {
namespace {

std::string plain(std::string_view words) {
  std::string letters = lower_case(words);
  std::erase_if(letters, [](char letter) { return letter == ' ' || letter == '_' || letter == '-'; });
  return letters;
}

// Roughly as the eye weighs the primaries.
double difference(Colour a, Colour b) {
  return std::hypot(1.6 * (a[0] - b[0]), 2.0 * (a[1] - b[1]), 1.2 * (a[2] - b[2]));
}

Colour least_like(const std::vector<Colour>& taken) {
  Colour best{};
  double widest = -1;
  // Ten steps of each primary, short of the harshest, give as many colours as a model can have classes.
  for (int i = 0; i < 1000; ++i) {
    const Colour colour{uint8_t(35 + i / 100 * 22), uint8_t(35 + i / 10 % 10 * 22),
                        uint8_t(35 + i % 10 * 22)};
    double nearest =
        lesser(difference(colour, {0, 0, 0}), difference(colour, {255, 255, 255}));  // backgrounds
    for (const Colour other : taken) nearest = lesser(nearest, difference(colour, other));
    if (nearest > widest) best = colour, widest = nearest;
  }
  return best;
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

void apply_legend(const Legend& legend, std::vector<MapClass>& classes) {
  std::vector<Colour> taken;
  std::vector<MapClass*> colourless;
  const std::vector<const LegendEntry*> keyed = keyed_entries(legend, classes);
  for (size_t i = 0; i < classes.size(); ++i) {
    MapClass& each = classes[i];
    const LegendEntry* entry = keyed[i] ? keyed[i] : find_entry(legend, each.name);
    if (keyed[i] && !entry->name.empty()) each.name = entry->name;
    entry && entry->colour ? taken.push_back(each.colour = *entry->colour) : colourless.push_back(&each);
  }
  for (MapClass* each : colourless) taken.push_back(each->colour = least_like(taken));
}

}  // namespace nephos
