#include "geo/output/janitor.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

namespace nephos {

// It waits for the end of a pipe, in a session of its own, which a signal to this process's group misses.
// If it cannot be started, the work goes on without it.
Janitor::Janitor(const std::string& folder) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return;
  lifeline_ = ends[1];
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  const std::array<const char*, 6> words{
      "sh",           "-c",   R"(trap '' HUP INT TERM; read -r _; rm -rf -- "$1")", "nephos-janitor",
      folder.c_str(), nullptr};
  const std::array<const char*, 2> variables{"PATH=/usr/bin:/bin", nullptr};
  if (posix_spawn(&process_, "/bin/sh", &actions, &attributes, const_cast<char**>(words.data()),
                  const_cast<char**>(variables.data())) != 0)
    process_ = 0;
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[0]);
}

Janitor::~Janitor() {
  if (process_ > 0 && kill(process_, SIGKILL) == 0) waitpid(process_, nullptr, 0);
  if (lifeline_ >= 0) close(lifeline_);
}

}  // namespace nephos
