#pragma once

#include <sys/types.h>

#include <string>

namespace nephos {

// A process that removes a folder if this one dies first, as by SIGKILL, which no handler sees.
class Janitor {
 public:
  explicit Janitor(const std::string& folder);
  Janitor(const Janitor&) = delete;
  Janitor& operator=(const Janitor&) = delete;
  ~Janitor();

 private:
  pid_t process_ = 0;
  int lifeline_ = -1;
};

}  // namespace nephos
