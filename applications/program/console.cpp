#include "applications/program/console.h"

#include <algorithm>
#include <chrono>
#include <iomanip>
#include <iostream>

#include "applications/command_line.h"
#include "core/text.h"
#include "geo/posix.h"

namespace nephos {

Team::Report logger(const std::string& level, const Application& application) {
  return [level, &application](const std::string& line) {
    const std::time_t now = std::time(nullptr);
    std::cout << text(std::put_time(std::localtime(&now), "%F %T"), " (", level, ") ", application.name, ": ",
                      line, "\n")
              << std::flush;
  };
}

// A terminal has its bar redrawn, and a pipe gets a line for each percent. Open MPI 5 passes on only whole
// lines.
void ConsoleInvocation::watch(const std::string& description,
                              const std::function<void(const Progress&)>& work) {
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

}  // namespace nephos
