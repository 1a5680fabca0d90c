#pragma once

#include <string>

#include "core/model/model.h"
#include "pipeline/ranks/team.h"

namespace nephos {

// Every rank of the team calls this, and all must find the same file.
Model read_model(const std::string& path, const Team& team = {});

}  // namespace nephos
