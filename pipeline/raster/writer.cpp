#include "pipeline/raster/writer.h"

#include <algorithm>
#include <list>
#include <mutex>

#include "core/text.h"
#include "pipeline/ranks/shared_chunks.h"
#include "pipeline/raster/chunks.h"

namespace nephos {
namespace {

// The files that have the same extent and blocks, and so are written in one pass.
struct FileGroup {
  Grid grid;
  Rect block;
  std::map<size_t, Sink*> sinks;  // by layer, and null except on the leader
};

// A rank is given what it can do in an eighth of a second, so that all end together however their speeds
// differ. Chunks grow gradually, and stay within 8 MB, since larger messages fall out of the cache.
size_t shared_chunk_size(double pace, size_t last_size, const ChunkBudget& budget) {
  return std::min({size_t(lesser(pace / 8, 1e12)), 4 * last_size, (size_t{8} << 20) / budget.output_bytes});
}

void write_group(const FileGroup& group, const Operation& operation, Source& source,
                 const ChunkBudget& budget, const Team& team, const Progress& progress,
                 const Observer& observe) {
  const bool shared = team.size > 1 && !operation.all_ranks_together;
  ChunkQueue queue(operation, budget, group.grid.cols, group.grid.rows, group.block);
  std::mutex taking, writing;
  size_t written = 0;
  const ChunkStream chunks{[&](double pace, size_t last_size) {
                             const std::scoped_lock lock(taking);
                             return queue.take(shared ? lesser(shared_chunk_size(pace, last_size, budget),
                                                               queue.samples_left() / team.size)
                                                      : SIZE_MAX);
                           },
                           [&](const Rect& chunk, std::span<const LayerPixels> layers) {
                             if (!team.leads()) return;
                             const std::scoped_lock lock(writing);
                             if (observe && group.sinks.contains(0)) observe(chunk, layers[0]);
                             for (const auto& [layer, sink] : group.sinks) sink->write(chunk, layers[layer]);
                             written += chunk.area();
                             progress(double(written) / double(group.grid.size()));
                           }};
  std::vector<size_t> wanted;
  for (const auto& [layer, sink] : group.sinks) wanted.push_back(layer);
  const auto pass = [&](const ChunkStream& stream) {
    run_pass(operation, source, group.grid, wanted, stream);
  };
  shared ? share_chunks(team, chunks, pass) : pass(chunks);
}

}  // namespace

Grid boxed(const Grid& whole, const Target& target) {
  if (!target.box) return whole;
  const Rect cells = target.box->cropped({0, 0, whole.cols, whole.rows});
  if (cells.area() == 0)
    fail("The box of ", target.path, " lies outside its ", whole.cols, "x", whole.rows, " pixels");
  return whole.part(cells);
}

void write_rasters(const Operation& operation, Source& source,
                   const std::vector<std::optional<Target>>& targets, size_t memory, const Team& team,
                   const Progress& progress, const Observer& observe) {
  const size_t for_chunks =
      std::clamp(memory - lesser(operation.own_memory, memory), memory / 2, memory * 3 / 4);
  ChunkBudget budget{for_chunks / operation.engines.size(), source.bytes_per_pixel(operation.bands), 0};
  if (operation.all_ranks_together) budget.memory = team.broadcast(Message::of(budget.memory)).take<size_t>();
  team.require_same(
      text(source.bounds.cols, " ", source.bounds.rows, " ", source.band_count(), " ", budget.input_bytes),
      source.name);
  for (size_t i = 0; i < targets.size(); ++i)
    budget.output_bytes += targets[i] ? operation.layers[i].bytes_per_pixel() : 0;

  std::list<Sink> sinks;
  std::vector<FileGroup> groups;
  for (size_t i = 0; i < targets.size(); ++i) {
    if (!targets[i]) continue;
    const Grid grid = boxed(operation.grid(source.bounds), *targets[i]);
    Sink* sink = !team.leads()
                     ? nullptr
                     : &sinks.emplace_back(*targets[i], operation.layers[i], grid.cols, grid.rows,
                                           source.georeference.sampled(grid), tile_side(operation, budget));
    if (sink) sink->set_time(source.time);
    const auto block = team.broadcast(Message::of(sink ? sink->block() : Rect())).take<Rect>();
    const auto same = std::ranges::find_if(groups, [&](const FileGroup& group) {
      return group.grid.extent() == grid.extent() && group.block == block;
    });
    (same == groups.end() ? groups.emplace_back(FileGroup{grid, block, {}}) : *same).sinks[i] = sink;
  }

  for (size_t i = 0; i < groups.size(); ++i) {
    write_group(
        groups[i], operation, source, budget, team,
        [&](double fraction) { progress((double(i) + fraction) / double(groups.size())); }, observe);
  }
  // Only now are the sidecars known: scene.bil has the same header as scene.dat.
  std::vector<const StagedFile*> files;
  for (Sink& sink : sinks) sink.close(), files.push_back(&sink.file());
  commit_together(files, source.files);
}

}  // namespace nephos
