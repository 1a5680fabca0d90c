#include <algorithm>

#include "applications/invocation.h"
#include "applications/shared_parameters.h"
#include "core/text.h"
#include "geo/scene/open_source.h"

namespace nephos {
namespace {

void run(Invocation& call) {
  const std::vector<std::string> images = call.list("il");
  if (std::ranges::count(images, "") > 0) fail("A stack refers to files, and cannot take an image in memory");
  call.team.on_leader([&] {
    std::string names;
    for (const std::string& name :
         write_stack(images, call.word("out"), {call.list("names"), call.word("interpolator")}))
      names += text(names.empty() ? "" : ", ", name);
    call.log.info("Bands: " + names);
  });
}

}  // namespace

Application stack_bands() {
  using enum Kind;
  const Parameters parameters{
      Parameter{kRasters, "il", "Input images", "Files or products, such as bands, a DEM and an index."}
          .required(),
      Parameter{kFileOutput, "out", "Stack", "A .vrt file."}.required().with_extension(".vrt"),
      {kWords, "names", "Band names",
       "One for each band. Default: the bands' own names, or those of their files."},
      Parameter{kChoice, "interpolator", "Resampling", "For images on other grids."}.with_choices(
          {{"auto", "Nearest for classes and for pixels that divide evenly, else bilinear"},
           {"nearest", "Nearest"},
           {"bilinear", "Bilinear"},
           {"average", "Average"}}),
      memory_parameter()};
  return {.name = "StackBands",
          .brief = "Puts bands of several images on one grid, as a VRT that copies no pixel.",
          .details =
              "The stack has the grid of the first image and all the bands in the order given, with their "
              "names, scales and no-data. Images on other grids or in other coordinate systems are resampled "
              "as they are read.",
          .limitations = "The VRT refers to its inputs, which must stay where they are.",
          .see_also = "TrainPNN, ClassifyPNN",
          .category = "Image Manipulation",
          .traits = {.refers_to_inputs = true},
          .parameters = parameters,
          .example = "-il b2.tif b3.tif dem.tif -out scene.vrt",
          .run = run};
}

}  // namespace nephos
