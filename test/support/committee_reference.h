// The definition of a committee's map, in plain double precision. It follows docs/committee.md, and shares no
// code with the back ends.
#pragma once

#include <vector>

#include "core/block.h"
#include "core/committee/committee.h"

namespace nephos::test {

struct ReferencePixel {
  std::vector<double> probabilities;  // none for no-data
  int winner = 0;
  double lead = 0;  // over the runner-up, before sharpening
  double novelty = 0;
};

// For each pixel of the block, which is the whole image.
std::vector<ReferencePixel> reference_map(const Committee& committee, const Block& image);

}  // namespace nephos::test
