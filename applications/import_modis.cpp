#include "applications/invocation.h"
#include "applications/shared_parameters.h"
#include "core/text.h"
#include "geo/modis/gridded.h"

namespace nephos {
namespace {

std::shared_ptr<Source> reflectance(const Invocation& call) {
  const bool bilinear = call.word("interpolator") == "bilinear";
  if (!call.given("crs") && (call.given("resolution") || bilinear))
    fail("-resolution and -interpolator apply to a map: give its -crs, or -crs auto");
  auto granule = std::make_shared<modis::Granule>(call.word("in"));
  if (call.given("geo")) granule->correct_for_sun(call.word("geo"));
  if (!call.given("crs")) return granule;
  return gridded(granule, {call.word("crs"), call.number("resolution").value_or(granule->sampling().metres()),
                           bilinear});
}

void run(Invocation& call) {
  call.team.on_leader([&] {
    const auto source = reflectance(call);
    call.deliver(copy_operation(*source), source, Team(), {"out"});
  });
}

}  // namespace

Application import_modis() {
  using enum Kind;
  const Parameters parameters{
      Parameter{kFile, "in", "Granule", "A MOD02QKM, MOD02HKM or MOD021KM file, or Aqua's."}.required(),
      Parameter{kRasterOutput, "out", "Reflectance",
                "Reflectance from 0 to about 1, and the radiance of the thermal bands; NaN is no-data."}
          .required(),
      {kFile, "geo", "Geolocation file",
       "The granule's MOD03 or MYD03 file. With it, reflectance is corrected for the height of the sun."},
      {kText, "crs", "Map CRS",
       "Such as EPSG:3413, or auto for an equal-area map centred on the granule. Default: the swath as it "
       "is."},
      {kNumber, "resolution", "Pixel size (m)", "With -crs, from 50 to 25000. Default: the granule's own."},
      Parameter{kChoice, "interpolator", "Resampling", "With -crs: how a pixel of the map gets its value."}
          .with_choices(
              {{"nearest", "The nearest measurement"}, {"bilinear", "Bilinear, which smooths the texture"}}),
      memory_parameter()};
  return {.name = "ImportMODIS",
          .brief = "Turns a MODIS level 1B granule into reflectance and radiance, as a swath or on a map.",
          .details =
              "Calibrates all bands of a granule of 250 m, 500 m or 1 km. Flags become no-data, except that "
              "saturated cloud takes the brightest value. Without -crs the swath keeps its rows and columns, "
              "with control points. With -crs it is laid on a map, without the overlap of its scans (the "
              "bow-tie).",
          .limitations = "Tested on granules written to NASA's specification, not on real ones.",
          .see_also = "TrainPNN, ClassifyPNN, TextureFeatures",
          .category = "Calibration",
          .traits = {},
          .parameters = parameters,
          .example = "-in MOD02QKM.hdf -crs auto -out reflectance.tif",
          .run = run};
}

}  // namespace nephos
