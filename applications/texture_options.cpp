#include "applications/application.h"
#include "core/text.h"

namespace nephos {
namespace {

template <class Parse>
auto parse_each(const std::vector<std::string>& words, Parse parse) {
  std::vector<decltype(parse(""))> values(words.size());
  std::ranges::transform(words, values.begin(), parse);
  return values;
}

}  // namespace

void Application::add_texture_options() {
  using namespace otb::Wrapper;
  std::string names;
  for (const Statistic& statistic : statistics()) names += text(" ", statistic.name);
  add(ParameterType_StringList, "features", "Features",
      "Each is family.statistic, a family, all or pixel, optionally with :bN (band), :rN or :rNxM (radius) "
      "and "
      ":dx,dy or :dN (offset), as in glcm.entropy:b2:r31:1,0. The statistics are:" +
          names + ".");
  add(ParameterType_StringList, "bands", "Bands", "For features that name none. Default: 1.");
  add(ParameterType_StringList, "radius", "Window radii",
      text("For features that name none: N, or NxM for across and down, from 1 to ", kMaxRadius,
           ". Default: 10."));
  add(ParameterType_StringList, "offsets", "Offsets",
      "For features that name none: dx,dy with y down, or dN for the mean of four directions at distance N. "
      "Default: d1.");
  add(ParameterType_Int, "levels", "Grey levels", text("From 2 to ", kMaxLevels, ". Default: 32."));
  add(ParameterType_Group, "range", "Range of the grey levels",
      "In physical values, after scale and offset. Values outside are clamped.", kMandatory);
  add(ParameterType_Double, "range.min", "Minimum",
      "Default: the 0.1st percentile of each band's valid pixels.");
  add(ParameterType_Double, "range.max", "Maximum",
      "Default: the 99.9th percentile of each band's valid pixels.");
  add(ParameterType_StringList, "range.bands", "Ranges of single bands",
      "Each is band:minimum:maximum, as in 2:0:255, and stands in place of the two above.");
}

TextureChoices Application::texture_choices() {
  return {words("features"),
          parse_each(words("bands"), parse_band),
          parse_each(words("radius"), parse_radius),
          parse_each(words("offsets"), parse_directions),
          integer("levels", 2, kMaxLevels),
          {number("range.min"), number("range.max"), parse_band_ranges(words("range.bands"))}};
}

}  // namespace nephos
