#include "core/text.h"
#include "core/texture/statistics.h"

namespace nephos {
namespace {

constexpr std::string_view kIntroduction = R"(# Statistics

<!-- Generated from core/texture/statistics.cpp by `./run docs`. -->

[Texture features](texture.md) explains windows, pairs and grey levels. Statistics are in grey levels, and
entropies in bits.

| Symbol | Meaning |
|---|---|
| L | The number of grey levels |
| v | The level of a valid pixel of the window |
| a, b | The levels of a pair's two pixels |
| i, j | a, b and b, a with equal weight: the co-occurrence matrix p(i, j) is symmetric |
| s, d, g | a + b, a − b and \|a − b\| |
| R, k, l | The number of runs; and a run's level, counted from 1, and its length in pixels |
| E[x], μₖ(x) | The mean of x, and its k-th central moment E[(x − E[x])ᵏ] |
| Q(x), H(x) | Σ p² and −Σ p log₂ p over the shares p of the values of x |

"Flat" is the value on a window whose pixels all have level v, unless that depends on its shape. The last column names the band of OTB 8.1's
HaralickTextureExtraction with the same meaning. A † marks a band that does not hold the textbook's value. The
others follow the same formula, but OTB's pairs reach outside the window and its grey levels are cut differently.
)";

struct Family {
  std::string_view name, title, source;
};

constexpr Family kFamilies[] = {
    {"stats", "First-order statistics", "Moments and histogram of the window's levels. They take no offset."},
    {"glcm", "Grey-level co-occurrence matrix",
     "After Haralick, Shanmugam and Dinstein (1973); shade and prominence after Conners, Trivedi and Harlow\n"
     "(1984). Energy is the angular second moment, not its square root. [Zones](zones.md) also have "
     "`glcm.mcc`."},
    {"gldv", "Grey-level difference vector", "After Weszka, Dyer and Rosenfeld (1976)."},
    {"sadh", "Sum and difference histograms", "After Unser (1986)."},
    {"glrl", "Grey-level run lengths",
     "After Galloway (1975), as defined by the Image Biomarker Standardisation Initiative (Zwanenburg et "
     "al., 2020).\n"
     "The names stand for short and long run emphasis, grey-level and run-length non-uniformity, run "
     "percentage, and low\n"
     "and high grey-level run emphasis. They are not part of `all`."}};

// The first statistic of the table that has the same value, if that is another.
std::string alias(const Statistic& statistic) {
  for (const Statistic& other : statistics()) {
    if (&other == &statistic) break;
    if (other.formula == statistic.formula && other.basis() == Basis::kWindowPairs)
      return text("`", other.name, "`");
  }
  return "";
}

}  // namespace

std::string statistics_reference() {
  std::string page(kIntroduction);
  for (const Family& family : kFamilies) {
    page += text("\n## `", family.name, "`: ", family.title, "\n\n", family.source,
                 "\n\n| Name | Formula | Range | Flat | Equals | OTB's band |\n|---|---|---|---|---|---|\n");
    for (const Statistic& s : statistics()) {
      if (s.family() != family.name) continue;
      page += text("| `", s.name, "` | ", s.definition, " | ", s.range, " | ", s.flat_value, " | ", alias(s),
                   " | ", s.otb_band, " |\n");
    }
  }
  return page;
}

}  // namespace nephos
