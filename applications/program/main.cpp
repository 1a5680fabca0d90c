// The `nephos` program: runs an application with the words that its otbcli launcher takes.
#include <algorithm>
#include <chrono>
#include <iomanip>
#include <iostream>

#include "applications/command_line.h"
#include "applications/description.h"
#include "applications/invocation.h"
#include "applications/program/services.h"
#include "core/text.h"
#include "geo/posix.h"

namespace nephos {
namespace {

// In the form of OTB's log, so that one reader serves both.
Team::Report logger(const std::string& level, const Application& application) {
  return [level, &application](const std::string& line) {
    const std::time_t now = std::time(nullptr);
    std::cout << text(std::put_time(std::localtime(&now), "%F %T"), " (", level, ") ", application.name, ": ",
                      line, "\n")
              << std::flush;
  };
}

class ConsoleInvocation : public Invocation {
 public:
  using Invocation::Invocation;

  // A terminal has its bar redrawn, and a pipe gets a line for each percent. Open MPI 5 passes on only whole
  // lines.
  void watch(const std::string& description, const std::function<void(const Progress&)>& work) override {
    if (given("progress") && !flag("progress")) return work([](double /*fraction*/) {});
    const bool terminal = posix::output_is_terminal() && !Launch::from_environment().by_open_mpi;
    int shown = -1;
    const auto show = [&](int percent) {
      if (std::exchange(shown, percent) == percent) return;
      std::cout << (terminal ? "\r" : "") << progress_bar(description, percent)
                << (terminal && percent < 100 ? "" : "\n") << std::flush;
    };
    try {
      show(0);
      work([&](double fraction) { show(lesser(int(100 * fraction), 99)); });  // until the files are in place
    } catch (...) {
      if (terminal) std::cout << '\n';
      throw;
    }
    show(100);
  }
};

void check(const Application& application, Arguments& arguments) {
  const Parameter progress{Kind::kFlag, "progress", "", ""};
  for (auto& [key, values] : arguments) {
    const Parameter* parameter = key == progress.key ? &progress : application.find(key);
    if (key.empty()) fail("Parameters start with a -key, not with '", values.front(), "'");
    if (key == "inxml" || key == "outxml")
      fail("-", key, " is OTB's own: it needs otbcli_", application.name, " of a Nephos built with OTB");
    if (!parameter || parameter->kind == Kind::kGroup)
      fail("Parameter -", key, " does not exist in the application");
    if (values.empty() && parameter->kind == Kind::kFlag) values = {"1"};
    if (values.empty() || (parameter->kind != Kind::kText && values.front().empty()))
      fail("Parameter -", key, " needs a value");
    parameter->check(values.front());
  }
  const auto is_given = [&](const std::string& key) { return arguments.contains(key); };
  for (const Parameter& parameter : application.parameters) {
    if (parameter.mandatory && !is_given(parameter.key) && std::ranges::none_of(parameter.unless, is_given))
      fail("Missing mandatory parameter -", parameter.key, "; 'nephos ", application.name,
           " -help' lists them all");
  }
}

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
    ConsoleInvocation(application, arguments, *team,
                      {logger("INFO", application), logger("WARNING", application)})
        .run(fatal);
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
