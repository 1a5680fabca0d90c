#include "pipeline/raster/pass.h"

#include <omp.h>

#include <array>
#include <atomic>
#include <future>
#include <mutex>

namespace nephos {
namespace {

struct Pass {
  // An engine has two, so that one is read and written while the other is computed.
  struct Buffers {
    Block block;
    std::map<size_t, LayerBuffer> results;
  };

  void work(const Engine& engine) try {
    std::array<Buffers, 2> buffers;
    std::future<void> writing;
    double pace = 0;
    size_t last_size = 0;
    const auto read_into = [&](Buffers& into) {
      return std::async(std::launch::async, &Pass::read, this, pace, last_size, &into.block);
    };
    auto reading = read_into(buffers[0]);
    for (size_t turn = 0; const std::optional<Rect> chunk = reading.get(); turn ^= 1) {
      reading = read_into(buffers[turn ^ 1]);
      last_size = chunk->area();
      std::vector<LayerPixels> layers(operation.layers.size());
      for (const size_t i : wanted)
        layers[i] = buffers[turn].results[i].reserve(operation.layers[i], last_size);
      const double start = omp_get_wtime();
      engine(buffers[turn].block, grid.part(*chunk), layers);
      pace = double(last_size) / (omp_get_wtime() - start);
      if (writing.valid()) writing.get();
      writing = std::async(std::launch::async, [this, chunk = *chunk, layers] { chunks.put(chunk, layers); });
    }
    if (writing.valid()) writing.get();
  } catch (...) {
    failed = true;
    throw;
  }

  std::optional<Rect> read(double pace, size_t last_size, Block* block) {
    omp_set_num_threads(threads);  // a new thread does not inherit the number
    const std::scoped_lock lock(one_reader);
    const std::optional<Rect> chunk = failed ? std::nullopt : chunks.next(pace, last_size);
    if (chunk) source.read(grid.part(*chunk).extent().padded(operation.reach), operation.bands, *block);
    return chunk;
  }

  const Operation& operation;
  Source& source;
  const Grid& grid;
  const std::vector<size_t>& wanted;
  const ChunkStream& chunks;
  const int threads = omp_get_max_threads();
  std::atomic<bool> failed = false;
  std::mutex one_reader = {};
};

}  // namespace

void run_pass(const Operation& operation, Source& source, const Grid& grid, const std::vector<size_t>& wanted,
              const ChunkStream& chunks) {
  Pass pass{operation, source, grid, wanted, chunks};
  std::vector<std::future<void>> others;
  for (size_t i = 1; i < operation.engines.size(); ++i)
    others.push_back(std::async(std::launch::async, [&, i] { pass.work(operation.engines[i]); }));
  pass.work(operation.engines.front());
  for (auto& other : others) other.get();
}

}  // namespace nephos
