// The declarations as text: help for people, and JSON for the QGIS plugin and the job service.
#pragma once

#include "applications/application.h"

namespace nephos {

// With keys, only on those parameters.
std::string help(const Application& application, const std::vector<std::string>& keys);

// docs/architecture.md describes it.
std::string to_json(std::span<const Application> described);

}  // namespace nephos
