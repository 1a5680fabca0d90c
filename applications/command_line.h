// What the `nephos` program and OTB's launcher share: OTB's syntax, its progress bar, and a process's start.
#pragma once

#include <memory>

#include "applications/application.h"
#include "pipeline/ranks/team.h"

namespace nephos {

// Gives each -key the words that follow it. Refuses a second word for a parameter of the application that
// takes one, as after `-in *.tif`.
Arguments split_arguments(const Application& application, std::span<const std::string> words);

std::string progress_bar(const std::string& description, int percent);

// Has fatal signals remove unfinished outputs, and joins the other ranks, if any. A library must do neither,
// since the program that loads it may have its own use for signals and for MPI.
std::unique_ptr<Team> start_process();

}  // namespace nephos
