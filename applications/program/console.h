// An application that is run with the words of its otbcli launcher, and reports on the standard output.
#pragma once

#include "applications/invocation.h"

namespace nephos {

// In the form of OTB's log, so that one reader serves both.
Team::Report logger(const std::string& level, const Application& application);

// Refuses words that the application does not take, and a mandatory parameter that is left out.
void check(const Application& application, Arguments& arguments);

class ConsoleInvocation : public Invocation {
 public:
  ConsoleInvocation(const Application& application, Arguments arguments, Team& team)
      : Invocation(application, std::move(arguments), team,
                   {logger("INFO", application), logger("WARNING", application)}) {}

  void watch(const std::string& description, const std::function<void(const Progress&)>& work) override;
};

}  // namespace nephos
