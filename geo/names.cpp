#include "geo/names.h"

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <sstream>

#include <utf8proc.h>

namespace nephos {

std::string comparable_name(const std::string& name) {
  // This form also turns no-break spaces into plain ones, and drops those of no width.
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> folded(
      utf8proc_NFKC_Casefold(reinterpret_cast<const utf8proc_uint8_t*>(name.c_str())), std::free);
  std::istringstream words(folded ? reinterpret_cast<const char*>(folded.get()) : name);
  std::string joined;
  for (std::string word; words >> word;) joined += joined.empty() ? word : " " + word;
  return joined;
}

std::string trimmed(const std::string& name) {
  std::string_view rest = name;
  for (size_t before = SIZE_MAX; rest.size() < before;) {
    before = rest.size();
    for (const std::string_view space : {" ", "\t", "\r", "\n", "\u00A0", "\u202F"}) {
      if (rest.starts_with(space)) rest.remove_prefix(space.size());
      if (rest.ends_with(space)) rest.remove_suffix(space.size());
    }
  }
  return std::string(rest);
}

}  // namespace nephos
