#include "pipeline/raster/writer.h"

#include <algorithm>
#include <list>

#include "core/text.h"
#include "pipeline/mpi/team.h"
#include "pipeline/raster/pass.h"

namespace nephos {
namespace {

Grid boxed(const Grid& whole, const Target& target) {
  if (!target.box) return whole;
  const Rect cells = target.box->cropped({0, 0, whole.cols, whole.rows});
  if (cells.area() == 0)
    fail("The box of ", target.path, " lies outside its ", whole.cols, "x", whole.rows, " pixels");
  return whole.part(cells);
}

}  // namespace

void write_rasters(const Operation& operation, Source& source,
                   const std::vector<std::optional<Target>>& targets, size_t memory,
                   const Progress& progress) {
  ChunkBudget budget{memory * 3 / 4 / operation.engines.size(), source.bytes_per_pixel(operation.bands), 0};
  if (operation.all_ranks_together)
    budget.memory = team::broadcast(Message::of(budget.memory)).take<size_t>();
  team::require_same(
      text(source.bounds.cols, " ", source.bounds.rows, " ", source.band_count(), " ", budget.input_bytes),
      source.name);
  for (size_t i = 0; i < targets.size(); ++i)
    budget.output_bytes += targets[i] ? operation.layers[i].bytes_per_pixel() : 0;

  std::list<Sink> sinks;
  std::vector<Pass> passes;
  for (size_t i = 0; i < targets.size(); ++i) {
    if (!targets[i]) continue;
    const Grid grid = boxed(operation.grid(source.bounds), *targets[i]);
    Sink* sink = !team::leads()
                     ? nullptr
                     : &sinks.emplace_back(*targets[i], operation.layers[i], grid.cols, grid.rows,
                                           source.georeference.sampled(grid), tile_side(operation, budget));
    const auto block = team::broadcast(Message::of(sink ? sink->block() : Rect())).take<Rect>();
    const auto same = std::ranges::find_if(
        passes, [&](const Pass& pass) { return pass.grid.extent() == grid.extent() && pass.block == block; });
    (same == passes.end() ? passes.emplace_back(Pass{grid, block, {}}) : *same).sinks[i] = sink;
  }

  double passes_done = 0;
  for (const Pass& pass : passes) {
    pass.run(operation, source, budget,
             [&](double fraction) { progress((passes_done + fraction) / double(passes.size())); });
    ++passes_done;
  }
  // Only now are the sidecars known: scene.bil has the same header as scene.dat.
  std::vector<std::string> files;
  for (Sink& sink : sinks) {
    sink.close();
    std::ranges::copy(sink.file().destinations(), std::back_inserter(files));
  }
  require_distinct(files, source.files);
  for (const Sink& sink : sinks) sink.file().commit();
}

}  // namespace nephos
