#include "pipeline/ranks/task_pool.h"

#include <atomic>
#include <chrono>
#include <future>
#include <map>
#include <mutex>
#include <thread>

namespace nephos {
namespace {

constexpr size_t kNone = SIZE_MAX;

// The leader's side. A request holds a finished task and its result, or kNone. The reply is the next task, or
// kNone if the worker must wait.
class Scheduler {
 public:
  Scheduler(const TaskPool& pool, int ranks) : pool_(pool), lead_(size_t{2} * ranks * pool.threads) {}

  Message respond(Message request) {
    const auto task = request.take<size_t>();
    std::unique_lock lock(mutex_);
    if (task != kNone) results_[task].bytes = request.take<std::vector<std::byte>>();
    if (!collecting_) collect(lock);
    const bool too_far = pool_.in_order && next_ < pool_.tasks && next_ >= collected_ + lead_;
    return Message::of(too_far ? kNone : next_++);
  }

 private:
  void collect(std::unique_lock<std::mutex>& lock) {
    collecting_ = true;
    while (!results_.empty() && (!pool_.in_order || results_.begin()->first == collected_)) {
      auto result = results_.extract(results_.begin());
      lock.unlock();
      pool_.collect(result.key(), std::move(result.mapped()));
      lock.lock();
      ++collected_;
    }
    collecting_ = false;
  }

  const TaskPool& pool_;
  const size_t lead_;  // how many tasks may be handed out beyond the last one collected
  std::mutex mutex_;
  std::map<size_t, Message> results_;
  size_t next_ = 0, collected_ = 0;
  bool collecting_ = false;
};

}  // namespace

void TaskPool::run(const Team& team) const {
  Scheduler scheduler(*this, team.size);
  std::atomic<bool> failed = false;
  const auto worker = [&](const Team::Request& ask) {
    try {
      for (Message request = Message::of(kNone); !failed;) {
        const auto task = ask(std::move(request)).take<size_t>();
        if (task != kNone && task >= tasks) break;
        if (task == kNone) std::this_thread::sleep_for(std::chrono::milliseconds(2));
        request = task == kNone ? Message::of(kNone) : Message::of(task, work(task).bytes);
      }
    } catch (...) {
      failed = true;
      throw;
    }
  };
  team.serve_requests([&](Message request) { return scheduler.respond(std::move(request)); },
                      [&](const Team::Request& ask) {
                        std::vector<std::future<void>> others;
                        for (int i = 1; i < threads; ++i)
                          others.push_back(std::async(std::launch::async, worker, ask));
                        worker(ask);
                        for (auto& other : others) other.get();
                      });
}

}  // namespace nephos
