// Which scales and bands a committee leans on, and which labels it disagrees with.
#pragma once

#include "core/training/committee/cross_validation.h"
#include "core/training/training.h"

namespace nephos {

// Sets each band's reliance. `features` is as below.
void set_reliance(Model& model, const std::vector<Sample>& samples, const std::vector<Table>& features);

// `features` has a table for each member, whose first rows are those of `held.rows` and the samples.
Findings examine(const Model& model, const std::vector<Sample>& samples, const std::vector<Table>& features,
                 const CrossValidation& held);

}  // namespace nephos
