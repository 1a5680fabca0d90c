#pragma once

#include <functional>
#include <string>

namespace nephos {

struct Log {
  std::function<void(const std::string&)> info, warning;
};

}  // namespace nephos
