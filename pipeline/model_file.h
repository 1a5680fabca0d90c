#pragma once

#include <string>

#include "core/pnn/model.h"

namespace nephos {

// Under MPI every rank calls this, and all must find the same file.
Model read_model(const std::string& path);

}  // namespace nephos
