#include "applications/invocation.h"
#include "applications/shared_parameters.h"
#include "geo/gdal_support.h"
#include "geo/place/crs.h"
#include "pipeline/zones/texture_table.h"

namespace nephos {
namespace {

void run(Invocation& call) {
  if (!call.given("vec") && (call.given("buffer") || call.given("layer")))
    fail("-buffer and -layer go with -vec");
  const ZonalJob job{call.word("vec"),       call.word("layer"), call.number("buffer").value_or(0),
                     call.texture_choices(), call.word("out"),   call.memory()};
  require_between("-buffer", job.buffer, -1e7, 1e7);
  call.team.on_leader([&] {
    const auto image = call.scenes("in").front()();
    if (job.buffer != 0 && image->georeference.ground_crs().empty())
      call.log.warning(image->name + kWithoutCrs);
    size_t rows = 0;
    call.watch("Measuring", [&](const Progress& progress) {
      rows = write_zonal_texture(*image, job, call.log, progress);
    });
    call.mention_fill(*image);
    call.log.info(text(rows, rows == 1 ? " zone is in " : " zones are in ", job.path));
  });
}

}  // namespace

Application zonal_texture() {
  using enum Kind;
  const Parameters own{
      Parameter{kRaster, "in", "Input image", "Of any real pixel type."}.required(),
      {kFile, "vec", "Zones",
       "Polygons, points or lines in any CRS, which may overlap. Default: the whole image."},
      Parameter{kFileOutput, "out", "Zones with their texture", "A GeoPackage, or a CSV file."}
          .required()
          .with_extension(".gpkg"),
      {kNumber, "buffer", "Buffer",
       "In metres on the ground, around each point, line or polygon. Below 0 it shrinks polygons."},
      {kText, "layer", "Layer", "Only needed where the file has several."}};
  Parameters texture = texture_parameters();
  texture.front().help.insert(
      0, "Zones also have glcm.mcc, the maximal correlation coefficient, and take no radius. ");
  return {
      .name = "ZonalTexture",
      .brief = "Computes texture statistics for each polygon, from the pixel pairs inside it.",
      .details =
          "A zone has the pixels whose centres it covers. The result is a copy of the layer with a field for "
          "each feature, which is NULL where a zone has no pair of valid pixels.",
      .limitations = "The zones are held in memory; the image is streamed.",
      .see_also = "TextureFeatures, ClassAreas",
      .category = "Feature Extraction",
      .traits = {},
      .parameters =
          joined({own, texture, validity_parameters(), {keep_fill_parameter(), memory_parameter()}}),
      .example = "-in scene.tif -vec plots.gpkg -features glcm glrl -out texture.gpkg",
      .run = run};
}

}  // namespace nephos
