#include "pipeline/zones/texture_table.h"

#include "core/texture/zones/zonal_texture.h"
#include "geo/gdal_support.h"
#include "geo/vector/layer_copy.h"
#include "geo/vector/layers.h"
#include "pipeline/ranges.h"
#include "pipeline/zones/zones.h"

namespace nephos {
namespace {

Recipe recipe_for(const TextureChoices& choices, const Log& log) {
  Recipe recipe = choices.recipe();
  const auto has_radius = [](const std::string& word) {
    return lower_case(word).find(":r") != std::string::npos;
  };
  if (!choices.radii.empty() || std::ranges::any_of(choices.features, has_radius))
    log.warning("The zone is the window, so a radius changes nothing; -buffer widens the zones");
  adapt_to_zones(recipe);
  return recipe;
}

std::vector<VectorFile::Column> columns_for(const Recipe& recipe) {
  std::vector<VectorFile::Column> columns{{"texture_pixels", OFTInteger64}};
  for (const Feature& feature : recipe.features) columns.push_back({identifier(feature.name()), OFTReal});
  return columns;
}

void stream(Source& image, const Recipe& recipe, size_t memory, ZonalTexture& texture,
            const Progress& progress) {
  // High strips cut few zones, and low ones stay in the cache.
  const size_t bytes = image.bytes_per_pixel(recipe.bands()) + sizeof(Level) * recipe.bands().size();
  const int rows = int(std::clamp<size_t>(memory / 2 / bytes / image.bounds.cols, 1, 512));
  Block block;
  for (const Rect& strip : image.bounds.tiles(image.bounds.cols, rows)) {
    if (const Rect needed = texture.begin_strip(strip); needed.cols > 0)
      image.read(needed, recipe.bands(), block), texture.add(block);
    progress(double(strip.bottom()) / image.bounds.rows);
  }
}

void count_empty(const ZonalTexture& texture, const Recipe& recipe, double buffer, const Log& log) {
  const size_t zones = texture.pixels.size(), features = recipe.features.size();
  size_t empty = 0, first = features;
  for (size_t zone = 0; zone < zones; ++zone) {
    const std::span row = std::span(texture.features).subspan(zone * features, features);
    const size_t lacking =
        std::ranges::find_if(row, [](double value) { return std::isnan(value); }) - row.begin();
    empty += lacking < features || texture.pixels[zone] == 1, first = lesser(first, lacking);
  }
  if (empty == 0) return;
  log.warning(text(empty, " of ", zones, " zones have no pair of valid pixels",
                   first < features ? text(" for ", recipe.features[first].name(), ", and so get NULL") : "",
                   buffer < 0                              ? ": the buffer may leave too little of them"
                   : std::ranges::max(texture.pixels) != 1 ? ""
                   : buffer == 0                           ? ": give points a -buffer"
                                                           : ": the buffer is too small for these pixels"));
}

}  // namespace

size_t write_zonal_texture(Source& image, const ZonalJob& job, const Log& log, const Progress& progress) {
  Recipe recipe = recipe_for(job.texture, log);
  image.require_bands(recipe.bands());
  for (const char* extension : {"shp", "dbf"}) {
    if (EQUAL(CPLGetExtension(job.path.c_str()), extension))
      fail("A shapefile would cut the features' names to ten letters: end ", job.path, " in .gpkg or .csv");
  }
  const GDALDatasetUniquePtr dataset = job.zones.empty() ? nullptr : open_vectors(job.zones);
  std::optional<Shapes> shapes;
  std::vector<std::string> inputs = image.files;
  if (dataset) {
    shapes.emplace(*dataset, job.layer, std::vector<std::string>{""});
    inputs.insert(inputs.end(), shapes->files.begin(), shapes->files.end()), inputs.push_back(job.zones);
  }
  require_distinct({job.path}, inputs);
  std::optional<LayerCopy> copy;
  std::optional<VectorFile> table;
  if (shapes) copy.emplace(*dataset, job.layer, *shapes, job.path, columns_for(recipe));
  if (!shapes) table.emplace(job.path, "", std::vector<std::string>{"zones"}, wkbNone, columns_for(recipe));
  std::vector<Zone> zones =
      shapes ? zones_of(*shapes, image, job.buffer) : std::vector{whole_image(image.bounds)};
  progress(0.1);

  find_levels(recipe, image, job.texture.range);
  log_levels(recipe, log);
  ZonalTexture texture(recipe, std::move(zones));
  stream(image, recipe, job.memory, texture, part_of(progress, 0.2, 0.9));
  count_empty(texture, recipe, job.buffer, log);
  if (shapes && job.buffer >= 0 && !texture.pixels.empty() && std::ranges::max(texture.pixels) == 0)
    log.warning("No zone covers the centre of a valid pixel: " + shapes->why_outside(image));

  const size_t features = recipe.features.size();
  const auto add = [&](size_t zone, std::vector<FieldValue>& row) {
    row.emplace_back(texture.pixels[zone]);
    for (size_t f = 0; f < features; ++f)
      row.push_back(finite_or_null(texture.features[zone * features + f]));
  };
  if (std::vector<FieldValue> row; table) add(0, row), table->write({}, row);
  VectorFile& file = copy ? copy->write(add) : *table;
  file.describe(level_metadata(recipe));
  commit_together({&file.close()}, inputs);
  progress(1);
  return file.rows();
}

}  // namespace nephos
