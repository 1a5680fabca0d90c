#include "applications/shared_parameters.h"

#include "core/text.h"
#include "core/texture/recipe.h"

namespace nephos {

using enum Kind;

Parameters texture_parameters() {
  std::string names;
  for (const Statistic& statistic : statistics()) names += text(" ", statistic.name);
  return {
      {kWords, "features", "Features",
       "Each is family.statistic, a family, all or pixel, optionally with :bN (band), :rN or :rNxM (radius) "
       "and :dx,dy or :dN (offset), as in glcm.entropy:b2:r31:1,0. The statistics are:" +
           names + "."},
      {kWords, "bands", "Bands", "For features that name none. Default: 1."},
      {kWords, "radius", "Window radii",
       text("For features that name none: N, or NxM for across and down, from 1 to ", kMaxRadius,
            ". Default: 10.")},
      {kWords, "offsets", "Offsets",
       "For features that name none: dx,dy with y down, or dN for the mean of four directions at distance N. "
       "Default: d1."},
      {kInteger, "levels", "Grey levels", text("From 2 to ", kMaxLevels, ". Default: 32.")},
      {kGroup, "range", "Range of the grey levels",
       "In physical values, after scale and offset. Values outside are clamped."},
      {kNumber, "range.min", "Minimum", "Default: the 0.1st percentile of each band's valid pixels."},
      {kNumber, "range.max", "Maximum", "Default: the 99.9th percentile of each band's valid pixels."},
      {kWords, "range.bands", "Ranges of single bands",
       "Each is band:minimum:maximum, as in 2:0:255, and stands in place of the two above."},
      Parameter{kChoice, "range.spacing", "Spacing of the grey levels",
                "By default they are even, unless the range is automatic and most pixels would share one "
                "level, as in radar."}
          .with_choices({{"auto", "Automatic"},
                         {"even", "Even"},
                         {"logarithmic", "Logarithmic"},
                         {"quantile", "Equal probability"}})};
}

Parameter class_raster_parameter() {
  return {kRaster, "in", "Class raster", "Whole numbers; no-data belongs to no class."};
}

Parameter keep_fill_parameter() {
  return {kFlag, "keepfill", "Keep untagged fill",
          "Takes black collars, gaps and values such as -9999 for data, which are otherwise invalid."};
}

Parameters validity_parameters() {
  return {{kRaster, "mask", "Mask", "Pixels are invalid where this image is 0 or no-data."},
          {kNumber, "nodata", "No-data value",
           "A stored value that marks invalid pixels, besides the image's own no-data value, mask and NaN."}};
}

Parameters scene_parameters() {
  return joined({{{kFlag, "force", "Skip the checks of the images",
                   "Accepts an image of another resolution, unit, processing or scale of values than the "
                   "training images."}},
                 validity_parameters(),
                 {keep_fill_parameter()}});
}

Parameter device_parameter(const std::string& help) {
  return Parameter{kChoice, "device", "Device", help}.with_choices(
      {{"auto", "The faster for the job's size"}, {"cpu", "CPU"}, {"gpu", "NVIDIA GPU"}});
}

Parameter memory_parameter() {
  return Parameter{kInteger, "ram", "Available RAM (MB)", "Memory for image buffers."}.with_default("256");
}

Parameters joined(const std::vector<Parameters>& lists) {
  Parameters all;
  for (const Parameters& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

}  // namespace nephos
