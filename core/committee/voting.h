// A committee's answer for separate samples, which have no neighbours to be smoothed with.
#pragma once

#include <span>
#include <vector>

#include "core/committee/cpu.h"

namespace nephos {

// The product of the members' posteriors in one row of their tables, and of the priors, unless the pixel is
// decisive.
std::vector<double> vote(const Committee& committee, std::span<const Table> posteriors, int row);

// As they are reported.
std::vector<double> sharpened(std::vector<double> probabilities, double sharpness);

// For rows of the coordinates that Model::feature_names() lists. Novelty is not measured.
void classify_coordinates(const Model& model, std::span<const float> rows, const Classification& out);

}  // namespace nephos
