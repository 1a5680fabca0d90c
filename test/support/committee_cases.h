// Seeded images with committees that were trained on them, shared by the tests of both back ends.
#pragma once

#include "test/support/cases.h"

namespace nephos::test {

// Any number and type of bands, with gaps in one band and in all, and any choice of members and smoothing.
NetworkCase random_committee_case(int seed, int largest_side);

// The part of the image that a tile needs, and no more.
Block surroundings(const NetworkCase& image, const Rect& tile);

// With confidence and probabilities.
Classified classify(Classifier& classifier, const Model& model, const Block& block, const Rect& rect);
bool same_bits(const Classified& a, const Classified& b);
std::vector<float> extract(Extractor& extractor, const NetworkCase& image, const Grid& grid);

constexpr size_t kAmpleMemory = size_t{1} << 30;

}  // namespace nephos::test
