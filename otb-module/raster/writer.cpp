#include "otb-module/raster/writer.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <future>
#include <list>
#include <mutex>

#include "core/text.h"
#include "otb-module/raster/chunks.h"

namespace nephos {
namespace {

// One pass over the source, for the sinks that have the same extent and blocks.
class Pass {
 public:
  Pass(const Operation& operation, Source& source, const Grid& grid, const Rect& block)
      : operation_(operation), source_(source), grid_(grid), block_(block), sinks_(operation.layers.size()) {}

  bool join(size_t layer, Sink& sink, const Grid& grid) {
    const bool same = grid.extent() == grid_.extent() && sink.block() == block_;
    if (same) sinks_[layer] = &sink;
    return same;
  }

  void run(const ChunkBudget& budget, const Progress& progress) {
    chunks_ = chunks(operation_, budget, grid_.cols, grid_.rows, block_);
    std::vector<std::future<void>> others;
    for (size_t i = 1; i < operation_.engines.size(); ++i) {
      others.push_back(std::async(std::launch::async, [&, i] { work(operation_.engines[i], progress); }));
    }
    work(operation_.engines.front(), progress);
    for (auto& other : others) other.get();
  }

 private:
  struct Slot {
    Block block;
    std::vector<std::vector<std::byte>> results;
  };

  void work(const Engine& engine, const Progress& progress) try {
    std::array<Slot, 2> slots;
    std::future<void> writing;
    const auto read_into = [this](Slot& slot) {
      return std::async(std::launch::async, &Pass::read, this, &slot.block);
    };
    auto reading = read_into(slots[0]);
    for (size_t turn = 0; const Rect* chunk = reading.get(); turn ^= 1) {
      reading = read_into(slots[turn ^ 1]);
      const std::vector<void*> layers = buffers(slots[turn], *chunk);
      engine(slots[turn].block, grid_.part(*chunk), layers);
      if (writing.valid()) writing.get();
      writing = std::async(std::launch::async, &Pass::write, this, *chunk, layers, std::cref(progress));
    }
    if (writing.valid()) writing.get();
  } catch (...) {
    next_chunk_ = chunks_.size();  // stops the other engines
    throw;
  }

  // Reads the next chunk that no engine has taken, if any.
  const Rect* read(Block* block) {
    const std::scoped_lock lock(reading_);
    const size_t index = next_chunk_++;
    if (index >= chunks_.size()) return nullptr;
    source_.read(grid_.part(chunks_[index]).extent().padded(operation_.reach), operation_.bands, *block);
    return &chunks_[index];
  }

  std::vector<void*> buffers(Slot& slot, const Rect& chunk) const {
    std::vector<void*> layers(sinks_.size());
    slot.results.resize(sinks_.size());
    for (size_t i = 0; i < sinks_.size(); ++i) {
      if (!sinks_[i]) continue;
      slot.results[i].resize(
          greater(slot.results[i].size(), chunk.area() * operation_.layers[i].bytes_per_pixel()));
      layers[i] = slot.results[i].data();
    }
    return layers;
  }

  void write(const Rect& chunk, const std::vector<void*>& layers, const Progress& progress) {
    const std::scoped_lock lock(writing_);
    for (size_t i = 0; i < sinks_.size(); ++i) {
      if (sinks_[i]) sinks_[i]->write(chunk, layers[i]);
    }
    written_ += chunk.area();
    progress(double(written_) / double(grid_.size()));
  }

  const Operation& operation_;
  Source& source_;
  Grid grid_;
  Rect block_;
  std::vector<Sink*> sinks_;  // by layer
  std::vector<Rect> chunks_;
  std::atomic<size_t> next_chunk_ = 0;
  size_t written_ = 0;
  std::mutex reading_, writing_;
};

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
  for (size_t i = 0; i < targets.size(); ++i)
    budget.output_bytes += targets[i] ? operation.layers[i].bytes_per_pixel() : 0;

  std::list<Sink> sinks;
  std::list<Pass> passes;
  for (size_t i = 0; i < targets.size(); ++i) {
    if (!targets[i]) continue;
    const Grid grid = boxed(operation.grid(source.bounds), *targets[i]);
    Sink& sink = sinks.emplace_back(*targets[i], operation.layers[i], grid.cols, grid.rows,
                                    source.georeference.sampled(grid), tile_side(operation, budget));
    if (std::ranges::any_of(passes, [&](Pass& pass) { return pass.join(i, sink, grid); })) continue;
    passes.emplace_back(operation, source, grid, sink.block()).join(i, sink, grid);
  }

  double passes_done = 0;
  for (Pass& pass : passes) {
    pass.run(budget, [&](double fraction) { progress((passes_done + fraction) / double(passes.size())); });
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
