// File names with options, as OTB writes them: scene.tif?&bands=3,1
#pragma once

#include <map>
#include <string>
#include <vector>

namespace nephos {

struct ExtendedName {
  explicit ExtendedName(const std::string& name);

  std::string path;
  std::map<std::string, std::string> options;
};

// Numbers from 1, for a list such as "3,1", "2:4" or "2:". Negative ones count from the last of `count`.
// Empty if the list is malformed or names a band that does not exist.
std::vector<int> parse_band_list(const std::string& list, int count);

}  // namespace nephos
