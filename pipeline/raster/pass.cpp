#include "pipeline/raster/pass.h"

#include <omp.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <future>
#include <mutex>

#include "pipeline/mpi/team.h"

namespace nephos {
namespace {

// A rank asks for what it can do in this time, so all end together however their speeds differ.
constexpr double kChunkSeconds = 0.125;

// Larger messages would be given fresh pages each time, and fall out of the cache.
constexpr size_t kMessageBytes = size_t{8} << 20;

enum class Question { kNextChunk, kWrite };

class Runner {
 public:
  Runner(const Pass& pass, const Operation& operation, Source& source, const ChunkBudget& budget,
         const Progress& progress)
      : pass_(pass),
        operation_(operation),
        source_(source),
        progress_(progress),
        shared_(team::size() > 1 && !operation.all_ranks_together),
        most_samples_(kMessageBytes / budget.output_bytes),
        queue_(operation, budget, pass.grid.cols, pass.grid.rows, pass.block) {}

  void run() {
    if (!shared_) return work_all(nullptr);
    team::consult([this](Message question) { return answer(question); },
                  [this](const team::Ask& ask) { work_all(team::leads() ? nullptr : ask); });
    if (writing_received_.valid()) writing_received_.get();
  }

 private:
  struct Slot {
    Block block;
    std::vector<std::vector<std::byte>> results;
  };

  void work_all(const team::Ask& ask) {
    ask_ = ask;
    std::vector<std::future<void>> others;
    for (size_t i = 1; i < operation_.engines.size(); ++i)
      others.push_back(std::async(std::launch::async, [this, i] { work(operation_.engines[i]); }));
    work(operation_.engines.front());
    for (auto& other : others) other.get();
  }

  void work(const Engine& engine) try {
    std::array<Slot, 2> slots;
    std::future<void> writing;
    size_t appetite = shared_ ? pass_.block.area() : SIZE_MAX;  // in samples
    const auto read_into = [&](Slot& slot) {
      return std::async(std::launch::async, &Runner::read, this, appetite, &slot.block);
    };
    auto reading = read_into(slots[0]);
    for (size_t turn = 0; const std::optional<Rect> chunk = reading.get(); turn ^= 1) {
      reading = read_into(slots[turn ^ 1]);
      const std::vector<void*> layers = buffers(slots[turn], *chunk);
      const double start = omp_get_wtime();
      engine(slots[turn].block, pass_.grid.part(*chunk), layers);
      const double pace = double(chunk->area()) / (omp_get_wtime() - start);
      if (shared_)
        appetite = size_t(lesser(pace * kChunkSeconds, 4.0 * double(greater(appetite, pass_.block.area()))));
      if (writing.valid()) writing.get();
      writing = std::async(std::launch::async, &Runner::deliver, this, *chunk, layers);
    }
    if (writing.valid()) writing.get();
  } catch (...) {
    failed_ = true;
    throw;
  }

  // Reads the next chunk that no engine has taken, if any.
  std::optional<Rect> read(size_t samples, Block* block) {
    omp_set_num_threads(threads_);  // a new thread would count the cores that mpirun first bound it to
    const std::scoped_lock lock(reading_);
    if (failed_) return std::nullopt;
    const auto chunk =
        ask_ ? ask_(Message::of(Question::kNextChunk, samples)).take<std::optional<Rect>>() : take(samples);
    if (chunk)
      source_.read(pass_.grid.part(*chunk).extent().padded(operation_.reach), operation_.bands, *block);
    return chunk;
  }

  std::optional<Rect> take(size_t samples) {
    const std::scoped_lock lock(taking_);
    return queue_.take(shared_ ? std::min({samples, most_samples_, queue_.samples_left() / team::size()})
                               : samples);
  }

  size_t bytes_of(size_t layer, const Rect& chunk) const {
    return chunk.area() * operation_.layers[layer].bytes_per_pixel();
  }

  std::vector<void*> buffers(Slot& slot, const Rect& chunk) const {
    std::vector<void*> layers(operation_.layers.size());
    slot.results.resize(layers.size());
    for (const auto& [layer, sink] : pass_.sinks) {
      slot.results[layer].resize(greater(slot.results[layer].size(), bytes_of(layer, chunk)));
      layers[layer] = slot.results[layer].data();
    }
    return layers;
  }

  void deliver(const Rect& chunk, const std::vector<void*>& layers) {
    if (team::leads()) return write(chunk, layers);
    if (!ask_) return;
    Message results = Message::of(Question::kWrite, chunk);
    for (const auto& [layer, sink] : pass_.sinks)
      results.put_span(std::span(static_cast<std::byte*>(layers[layer]), bytes_of(layer, chunk)));
    ask_(std::move(results));
  }

  Message answer(Message& question) {
    if (question.take<Question>() == Question::kNextChunk) return Message::of(take(question.take<size_t>()));
    // One chunk is written while the next arrives.
    if (writing_received_.valid()) writing_received_.get();
    writing_received_ = std::async(std::launch::async, [this, results = std::move(question)]() mutable {
      const auto chunk = results.take<Rect>();
      std::vector<void*> layers(operation_.layers.size());
      for (const auto& [layer, sink] : pass_.sinks)
        layers[layer] = results.take_in_place(bytes_of(layer, chunk));
      write(chunk, layers);
    });
    return {};
  }

  void write(const Rect& chunk, const std::vector<void*>& layers) {
    const std::scoped_lock lock(writing_);
    for (const auto& [layer, sink] : pass_.sinks) sink->write(chunk, layers[layer]);
    written_ += chunk.area();
    progress_(double(written_) / double(pass_.grid.size()));
  }

  const Pass& pass_;
  const Operation& operation_;
  Source& source_;
  const Progress& progress_;
  const bool shared_;  // whether the ranks divide the chunks between them
  team::Ask ask_;      // only where they do, and not on the leader
  const size_t most_samples_;
  const int threads_ = omp_get_max_threads();
  ChunkQueue queue_;
  std::atomic<bool> failed_ = false;
  size_t written_ = 0;
  std::mutex taking_, reading_, writing_;
  std::future<void> writing_received_;
};

}  // namespace

void Pass::run(const Operation& operation, Source& source, const ChunkBudget& budget,
               const Progress& progress) const {
  Runner(*this, operation, source, budget, progress).run();
}

}  // namespace nephos
