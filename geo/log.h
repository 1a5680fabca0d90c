// How work tells of itself.
#pragma once

#include <functional>
#include <string>

namespace nephos {

struct Log {
  std::function<void(const std::string&)> info, warning;
};

// Called with the fraction done, on any thread but never on two at once. It may throw to cancel.
using Progress = std::function<void(double)>;

// For a step that takes the whole from one fraction to another.
inline Progress part_of(const Progress& whole, double from, double to) {
  return [=](double fraction) { whole(from + (to - from) * fraction); };
}

}  // namespace nephos
