#include "geo/posix.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>

namespace nephos::posix {

bool make_private_folder(std::string& name) { return mkdtemp(name.data()) != nullptr; }

bool may_write(const std::filesystem::path& file) { return access(file.c_str(), W_OK) == 0; }

void copy_permissions(const std::filesystem::path& from, const std::filesystem::path& to) {
  struct stat old {};
  if (stat(from.c_str(), &old) != 0) return;
  if (chown(to.c_str(), old.st_uid, old.st_gid) != 0 && chown(to.c_str(), -1, old.st_gid) != 0)
    old.st_mode &= ~S_IRWXG;  // they were another group's rights
  chmod(to.c_str(), old.st_mode & ACCESSPERMS);
}

void remove(const char* path) {
  if (unlink(path) != 0) rmdir(path);
}

void before_fatal_signals(void (*clean_up)()) {
  static void (*chosen)() = nullptr;
  chosen = clean_up;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction current {};
    sigaction(signal, nullptr, &current);
    if (current.sa_handler != SIG_DFL) continue;
    std::signal(signal, [](int caught) {
      chosen();
      std::signal(caught, SIG_DFL);
      std::raise(caught);
    });
  }
}

bool output_is_terminal() { return isatty(STDOUT_FILENO) != 0; }

bool input_is_waiting() {
  pollfd input{STDIN_FILENO, POLLIN, 0};
  return poll(&input, 1, 0) > 0;
}

std::vector<std::string> command_line() {
  std::vector<std::string> words;
  std::ifstream file("/proc/self/cmdline");
  for (std::string word; std::getline(file, word, '\0');) words.push_back(word);
  return words;
}

// It waits for the end of a pipe, in a session of its own, which a signal to this process's group misses.
// If it cannot be started, the work goes on without it.
CleanupProcess::CleanupProcess(const std::string& folder) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return;
  pipe_ = ends[1];
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  const std::array<const char*, 6> words{
      "sh",           "-c",   R"(trap '' HUP INT TERM; read -r _; rm -rf -- "$1")", "nephos-cleanup",
      folder.c_str(), nullptr};
  const std::array<const char*, 2> variables{"PATH=/usr/bin:/bin", nullptr};
  if (posix_spawn(&process_, "/bin/sh", &actions, &attributes, const_cast<char**>(words.data()),
                  const_cast<char**>(variables.data())) != 0)
    process_ = 0;
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[0]);
}

CleanupProcess::~CleanupProcess() {
  if (process_ > 0 && kill(process_, SIGKILL) == 0) waitpid(process_, nullptr, 0);
  if (pipe_ >= 0) close(pipe_);
}

}  // namespace nephos::posix
