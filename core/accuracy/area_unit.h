#pragma once

#include <cmath>

#include "core/html.h"

namespace nephos {

// The unit and the decimals that suit the parts of a whole area.
struct AreaUnit {
  AreaUnit(double whole, bool in_metres) {
    if (in_metres)
      name = whole < 1e5    ? "m²"
             : whole < 1e11 ? "ha"
                            : "km²",
      size = whole < 1e5    ? 1
             : whole < 1e11 ? 1e4
                            : 1e6;
    decimals = int(std::fmin(std::fmax(4 - std::floor(std::log10(whole / size)), 0), 6));
  }
  std::string operator()(double area) const { return html::grouped(area / size, decimals); }

  std::string name = "square map units";
  double size = 1;
  int decimals;
};

}  // namespace nephos
