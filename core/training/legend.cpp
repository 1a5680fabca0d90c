#include "core/training/legend.h"

#include <algorithm>
#include <cmath>

#include "core/text.h"

namespace nephos {
namespace {

std::string plain(std::string_view words) {
  std::string letters = lower_case(words);
  std::erase_if(letters, [](char letter) { return letter == ' ' || letter == '_' || letter == '-'; });
  return letters;
}

bool is_key_of(const LegendEntry& entry, const PatternClass& each) {
  return plain(entry.key) == plain(each.name) || entry.key == text(each.code);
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

}  // namespace

const LegendEntry* find_entry(const Legend& legend, const PatternClass& each) {
  auto found = std::ranges::find_if(legend, [&](const LegendEntry& entry) { return is_key_of(entry, each); });
  if (found == legend.end())
    found = std::ranges::find(legend, plain(each.name),
                              [](const LegendEntry& entry) { return plain(entry.name); });
  return found == legend.end() ? nullptr : &*found;
}

void apply_legend(const Legend& legend, std::vector<PatternClass>& classes) {
  std::vector<Colour> taken;
  std::vector<PatternClass*> colourless;
  for (PatternClass& each : classes) {
    const LegendEntry* entry = find_entry(legend, each);
    if (entry && !entry->name.empty() && is_key_of(*entry, each)) each.name = entry->name;
    entry && entry->colour ? taken.push_back(each.colour = *entry->colour) : colourless.push_back(&each);
  }
  for (PatternClass* each : colourless) taken.push_back(each->colour = least_like(taken));
}

}  // namespace nephos
