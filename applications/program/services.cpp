#include "applications/program/services.h"

#include <iostream>

#include <nlohmann/json.hpp>

#include "geo/labels/legends.h"
#include "geo/output/replacing.h"

namespace nephos {

void serve(const std::function<void(const std::vector<std::string>&)>& answer) {
  std::vector<std::string> words;
  for (std::string word; std::getline(std::cin, word, '\0');) {
    if (!word.empty()) {
      words.push_back(word);
      continue;
    }
    try {
      answer(words);
    } catch (const std::exception& error) {
      std::cout << error.what();
    }
    std::cout << '\0' << std::flush;
    words.clear();
  }
}

void serve_publishing() {
  serve([](const std::vector<std::string>& words) {
    if (words.size() > 2) replace_files(words[0], words[1], {words.begin() + 2, words.end()});
  });
}

void print_legend(const std::string& path) {
  const Legend legend = read_legend(path);
  std::vector<MapClass> classes;
  for (const LegendEntry& entry : legend) classes.push_back({-1, entry.key, {}});
  apply_legend(legend, classes);
  nlohmann::json rows = nlohmann::json::array();
  for (size_t i = 0; i < legend.size(); ++i)
    rows.push_back({legend[i].key, classes[i].name, hex(classes[i].colour)});
  std::cout << rows << '\n';
}

}  // namespace nephos
