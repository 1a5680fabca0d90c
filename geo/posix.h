// What Nephos needs of the operating system beyond standard C++, apart from the placing of MPI's ranks.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace nephos::posix {

// Makes a folder that only this user can enter, in place of the XXXXXX that end `name`. On failure, see
// errno.
bool make_private_folder(std::string& name);
bool may_write(const std::filesystem::path& file);
// Gives `to` the owner, group and mode of `from`, as far as this user may.
void copy_permissions(const std::filesystem::path& from, const std::filesystem::path& to);
// Removes a file or an empty folder, and may be called in a signal handler.
void remove(const char* path);

// Calls `clean_up` before an interrupt, a hang-up or a request to terminate ends the process. A signal that
// is ignored or handled already stays so.
void before_fatal_signals(void (*clean_up)());

bool output_is_terminal();
// Whether the standard input has something to read, or has ended.
bool input_is_waiting();
// The words with which this process was started.
std::vector<std::string> command_line();

// A process that removes a folder if this one dies first, as by SIGKILL, which no handler sees.
class CleanupProcess {
 public:
  explicit CleanupProcess(const std::string& folder);
  CleanupProcess(const CleanupProcess&) = delete;
  CleanupProcess& operator=(const CleanupProcess&) = delete;
  ~CleanupProcess();

 private:
  int process_ = 0, pipe_ = -1;
};

}  // namespace nephos::posix
