#pragma once

#include "core/regions/borders.h"

namespace nephos {

// Removes vertices, so that no border moves by more than `tolerance` pixels, none comes to touch another, and
// no ring collapses. A border keeps a vertex where it leaves the strip, so strips need not know of each
// other.
void simplify(Borders& borders, double tolerance);

}  // namespace nephos
