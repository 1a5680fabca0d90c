// Default colours for classes.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/colour.h"

namespace nephos {

// The colour that maps give to a cover of that English name.
std::optional<Colour> usual_colour(std::string_view name);

Colour least_like(const std::vector<Colour>& taken);
// The colour nearest to `wanted` that is easily told from all those taken, as far as there is one.
Colour distinct_near(Colour wanted, const std::vector<Colour>& taken);

}  // namespace nephos
