#include "applications/region_input.h"

#include "core/text.h"
#include "geo/names.h"

namespace nephos {
namespace {

std::optional<Threshold> threshold_of(const Invocation& call) {
  if (!call.given("below") && !call.given("above")) {
    if (call.given("band")) fail("-band goes with -below or -above");
    return std::nullopt;
  }
  if (call.given("classes")) fail("-classes is for a class raster, and does not go with -below or -above");
  Threshold threshold;
  threshold.above = call.number("above").value_or(-HUGE_VAL),
  threshold.below = call.number("below").value_or(HUGE_VAL);
  if (!(threshold.above < threshold.below))
    fail("No value is above ", threshold.above, " and below ", threshold.below);
  return threshold;
}

int band_of(const Source& image, const std::string& word) {
  if (word.empty() || parse_number<int>(word)) {
    const int band = word.empty() ? 1 : parse_band(word);
    return image.require_bands({band}), band;
  }
  std::vector<std::string> names;
  for (const BandInfo& band : image.bands) {
    names.push_back(band.name);
    if (comparable_name(band.name) == comparable_name(word)) return int(names.size());
  }
  fail(image.name, " has no band named '", word, "', but ", listed(names));
}

}  // namespace

Parameter region_raster_parameter() {
  return {Kind::kRaster, "in", "Class raster or image",
          "Whole numbers, or any image with -below or -above. No-data belongs to no region."};
}

Parameters region_parameters() {
  using enum Kind;
  return joined(
      {{{kNumber, "below", "Below",
         "Takes the input for an image, and outlines where it is under this physical value."},
        {kNumber, "above", "Above", "Likewise where it is over this. With both, where it is between them."},
        {kText, "band", "Band", "The number or name of the band for a threshold. Default: 1."},
        {kInteger, "neighbours", "Neighbours",
         "4 or 8: whether pixels that touch at a corner connect. Default: 8."},
        {kWords, "classes", "Classes", "The codes or names of those to outline. Default: all."}},
       validity_parameters(),
       {keep_fill_parameter()}});
}

RegionInput::RegionInput(Invocation& call, std::string key) : call_(call), key_(std::move(key)) {
  const int neighbours = call.integer("neighbours", 4, 8).value_or(8);
  if (neighbours != 4 && neighbours != 8) fail("-neighbours is 4 or 8, not ", neighbours);
  options.diagonals = neighbours == 8;
  options.min_pixels = call.integer("minsize", 1, INT32_MAX).value_or(1);
  options.threshold = threshold_of(call);
  if (options.threshold) scenes_ = call.scenes(key_);
  if (options.threshold && !call.given("band")) {
    if (const auto image = scenes_.front()(); image->data_band_count() > 1)
      call.log.warning(text("The threshold is on the first of the ", image->data_band_count(), " bands of ",
                            image->name, ": -band chooses another"));
  }
  first = open(0);
  if (first->georeference.ground_crs().empty()) call.log.warning(first->name + kWithoutCrs);
  for (const std::string& name : call.list("classes")) options.classes.insert(first->class_code(name));
}

std::shared_ptr<Source> RegionInput::open(size_t index) const {
  if (index == 0 && first) return first;
  if (!options.threshold) return call_.open_classes(key_, index);
  std::shared_ptr<Source> image = scenes_[index]();
  image->select_bands({band_of(*image, call_.word("band"))});
  image->class_names = {{Threshold::kCode, options.threshold->name()}};
  return image;
}

}  // namespace nephos
