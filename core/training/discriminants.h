#pragma once

#include "core/pnn/projection.h"
#include "core/training/dataset.h"

namespace nephos {

// Fisher's discriminant axes, the best separating first. Along each, the classes have about unit variance.
Projection discriminants(const Dataset& data);

}  // namespace nephos
