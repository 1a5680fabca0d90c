#include "applications/command_line.h"

#include "applications/invocation.h"
#include "core/text.h"
#include "geo/posix.h"

namespace nephos {

Arguments split_arguments(const Application& application, std::span<const std::string> words) {
  Arguments arguments;
  std::string key;
  for (const std::string& word : words) {
    // Negative numbers and offsets such as -1,0 are values.
    const size_t dashes = word.find_first_not_of('-');
    if ((dashes == 1 || dashes == 2) && word[dashes] >= 'a' && word[dashes] <= 'z' && word != "-inf") {
      key = word.substr(dashes);
      if (!arguments.try_emplace(key).second) fail("Parameter -", key, " is given twice");
      continue;
    }
    std::vector<std::string>& values = arguments[key];
    const Parameter* parameter = application.find(key);
    const bool is_type = parameter && parameter->kind == Kind::kRasterOutput && values.size() == 1 &&
                         (pixel_type_named(word) || pixel_type_named(word.substr(word.starts_with('c'))));
    if (parameter && !parameter->is_list() && !values.empty() && !is_type)
      fail("Parameter -", key, " takes one value, but '", word, "' is a second");
    values.push_back(word);
  }
  return arguments;
}

std::string progress_bar(const std::string& description, int percent) {
  return text(description, ": ", percent, "% [", std::string(percent / 2, '*'),
              std::string(50 - percent / 2, ' '), "]");
}

std::unique_ptr<Team> start_process() {
  posix::before_fatal_signals(StagedFile::abandon_all);
  return Team::join();
}

}  // namespace nephos
