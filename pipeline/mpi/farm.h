// Numbered jobs, which the ranks and their threads take as they become free.
#pragma once

#include <functional>

#include "pipeline/mpi/message.h"

namespace nephos {

struct Farm {
  size_t jobs = 0;
  int threads = 1;  // on each rank
  std::function<Message(size_t job)> work;
  // On the leader, on any thread but never on two at once.
  std::function<void(size_t job, Message result)> collect;
  // Results are then collected by ascending job, and no worker runs so far ahead that many wait.
  bool in_order = false;

  void run() const;
};

}  // namespace nephos
