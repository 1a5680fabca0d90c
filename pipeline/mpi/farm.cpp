#include "pipeline/mpi/farm.h"

#include <atomic>
#include <chrono>
#include <future>
#include <map>
#include <mutex>
#include <thread>

#include "pipeline/mpi/team.h"

namespace nephos {
namespace {

constexpr size_t kNone = SIZE_MAX;

// The leader's side. A question is a job and its result, or kNone; the reply is the next job, or kNone to
// wait.
class Foreman {
 public:
  explicit Foreman(const Farm& farm) : farm_(farm) {}

  Message answer(Message question) {
    const auto job = question.take<size_t>();
    std::unique_lock lock(mutex_);
    if (job != kNone) results_[job].bytes = question.take<std::vector<std::byte>>();
    if (!collecting_) collect(lock);
    const bool too_far = farm_.in_order && next_ < farm_.jobs && next_ >= collected_ + lead_;
    return Message::of(too_far ? kNone : next_++);
  }

 private:
  void collect(std::unique_lock<std::mutex>& lock) {
    collecting_ = true;
    while (!results_.empty() && (!farm_.in_order || results_.begin()->first == collected_)) {
      auto result = results_.extract(results_.begin());
      lock.unlock();
      farm_.collect(result.key(), std::move(result.mapped()));
      lock.lock();
      ++collected_;
    }
    collecting_ = false;
  }

  const Farm& farm_;
  const size_t lead_ = size_t{2} * team::size() * farm_.threads;
  std::mutex mutex_;
  std::map<size_t, Message> results_;
  size_t next_ = 0, collected_ = 0;
  bool collecting_ = false;
};

}  // namespace

void Farm::run() const {
  Foreman foreman(*this);
  std::atomic<bool> failed = false;
  const auto labour = [&](const team::Ask& ask) {
    try {
      for (Message question = Message::of(kNone); !failed;) {
        const auto job = ask(std::move(question)).take<size_t>();
        if (job != kNone && job >= jobs) break;
        if (job == kNone) std::this_thread::sleep_for(std::chrono::milliseconds(2));
        question = job == kNone ? Message::of(kNone) : Message::of(job, work(job).bytes);
      }
    } catch (...) {
      failed = true;
      throw;
    }
  };
  team::consult([&](Message question) { return foreman.answer(std::move(question)); },
                [&](const team::Ask& ask) {
                  std::vector<std::future<void>> others;
                  for (int i = 1; i < threads; ++i)
                    others.push_back(std::async(std::launch::async, labour, ask));
                  labour(ask);
                  for (auto& other : others) other.get();
                });
}

}  // namespace nephos
