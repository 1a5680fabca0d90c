// The table of statistics. Parsing, help, both back ends and the reference page come from it.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/texture/formulas.h"

namespace nephos {

// What a family of features is computed from.
enum class Basis { kPixel, kWindowValues, kWindowPairs, kWindowRuns };

struct Statistic {
  std::string_view name;  // family.statistic
  Formula formula;        // aliases share one
  std::string_view definition, range, flat_value;
  std::string_view otb_band;  // its equal in HaralickTextureExtraction, if any

  std::string_view family() const { return name.substr(0, name.find('.')); }
  Basis basis() const {
    return name == "pixel"       ? Basis::kPixel
           : family() == "stats" ? Basis::kWindowValues
           : family() == "glrl"  ? Basis::kWindowRuns
                                 : Basis::kWindowPairs;
  }
};

inline constexpr Statistic kPixelValue{"pixel", {}, "", "", "", ""};
// It needs the whole matrix, which only a zone has, and so has no formula of sums.
inline constexpr Statistic kMaximalCorrelation{"glcm.mcc", {}, "", "", "", ""};

// Those of windows.

std::span<const Statistic> statistics();

// docs/statistics.md.
std::string statistics_reference();

}  // namespace nephos
