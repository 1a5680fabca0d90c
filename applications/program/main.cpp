// The `nephos` program: runs an application with the words that its otbcli launcher takes.
#include <iomanip>
#include <iostream>

#include "applications/command_line.h"
#include "applications/description.h"
#include "applications/program/console.h"
#include "applications/program/services.h"
#include "applications/program/session.h"

namespace nephos {
namespace {

int run_application(const Application& application, std::span<const std::string> words) {
  const std::unique_ptr<Team> team = start_process();
  const Team::Report fatal = logger("FATAL", application);
  try {
    Arguments arguments = split_arguments(application, words);
    if (words.empty() || arguments.contains("help")) {
      std::cout << help(application, arguments["help"]);
      return words.empty();
    }
    if (const char* hint = std::getenv("OTB_MAX_RAM_HINT"); hint && *hint)
      arguments.try_emplace("ram", 1, hint);
    check(application, arguments);
    ConsoleInvocation(application, arguments, *team).run(fatal);
    return 0;
  } catch (const std::exception& error) {
    fatal(error.what());
    return 1;
  }
}

int run(std::span<const std::string> words) {
  const std::string first = words.empty() ? "" : words.front();
  if (first == "-version" || first == "--version") {
    std::cout << "Nephos " NEPHOS_VERSION "\n";
  } else if (first == "describe") {
    std::cout << to_json(applications());
  } else if (first == "legend" && words.size() == 2) {
    print_legend(words[1]);
  } else if (first == "publish") {
    serve_publishing();
  } else if (first == "session") {
    serve_session();
  } else if (first.empty() || first.starts_with('-')) {
    std::cout << "Usage: nephos APPLICATION -key value ...\n       nephos APPLICATION -help\n\n";
    for (const Application& each : applications())
      std::cout << "  " << std::left << std::setw(17) << each.name << each.brief << '\n';
    return first != "-help" && first != "--help" && first != "-h";
  } else {
    return run_application(application_named(first), words.subspan(1));
  }
  return 0;
}

}  // namespace
}  // namespace nephos

int main(int count, char** words) try {
  return nephos::run(std::vector<std::string>(words + 1, words + count));
} catch (const std::exception& error) {
  std::cerr << "ERROR: " << error.what() << '\n';
  return 1;
}
