// Numbered tasks, which the ranks and their threads take as they become free.
#pragma once

#include <functional>

#include "pipeline/ranks/team.h"

namespace nephos {

struct TaskPool {
  size_t tasks = 0;
  int threads = 1;  // on each rank
  std::function<Message(size_t task)> work;
  // Called on the leader, on any thread but never on two at once.
  std::function<void(size_t task, Message result)> collect;
  // Results are then collected in the tasks' order, and no worker runs so far ahead that many wait.
  bool in_order = false;

  void run(const Team& team) const;
};

}  // namespace nephos
