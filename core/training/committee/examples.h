// The features that a committee is trained on.
#pragma once

#include <functional>
#include <vector>

#include "core/committee/cpu.h"
#include "core/training/committee/member_fit.h"
#include "core/training/samples.h"

namespace nephos {

// A row of each table for each pixel.
using SumsReader =
    std::function<SampledSums(const std::vector<ImagePixel>&, const Spectrum&, const std::vector<Scale>&)>;

// The tables' rows are the samples, then the border examples, then any that the reader adds.
//
// Labels lie inside areas, so a network would never have seen a window that straddles a border, and would
// give it a third class. A border example is a sample whose windows are partly filled with another sample's.
struct Examples {
  Examples(const std::vector<Sample>& samples, const Spectrum& spectrum, const std::vector<Member>& members,
           const SumsReader& read);

  std::vector<int> codes;       // ascending
  std::vector<FitRow> rows;     // of the samples and the border examples
  std::vector<int> sample_of;   // for each of those rows
  std::vector<Table> features;  // for each member
};

}  // namespace nephos
