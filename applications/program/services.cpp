#include "applications/program/services.h"

#include <iostream>

#include <nlohmann/json.hpp>

#include "geo/labels/legends.h"
#include "geo/output/replacing.h"

namespace nephos {

void serve_publishing() {
  std::vector<std::string> words;
  for (std::string word; std::getline(std::cin, word, '\0');) {
    if (!word.empty()) {
      words.push_back(word);
      continue;
    }
    try {
      if (words.size() > 2) replace_files(words[0], words[1], {words.begin() + 2, words.end()});
    } catch (const std::exception& error) {
      std::cout << error.what();
    }
    std::cout << '\0' << std::flush;
    words.clear();
  }
}

void print_legend(const std::string& path) {
  nlohmann::json rows = nlohmann::json::array();
  for (const LegendEntry& entry : read_legend(path))
    rows.push_back({entry.key, entry.name, entry.colour ? hex(*entry.colour) : ""});
  std::cout << rows << '\n';
}

}  // namespace nephos
