// The features among which training chooses.
#pragma once

#include <vector>

#include "core/training/dataset.h"

namespace nephos {

// What the user has fixed. An empty list leaves the choice open.
struct SearchBounds {
  std::vector<int> bands;
  std::vector<Radius> radii;
  std::vector<Directions> directions;
};

// The largest radius that the labels support: half the width of a typical labelled area, or half the way from a
// typical point to one of another class. A wider window would learn the surroundings of the labels.
int supported_radius(const std::vector<Sample>& samples);

// Up to three bands that differ most from one another, given a `pixel` feature for each. Texture in a band that
// follows another adds cost and nothing else.
std::vector<int> distinct_bands(const Dataset& pixels);

std::vector<Feature> candidate_features(const SearchBounds& bounds, const std::vector<int>& bands,
                                        const std::vector<int>& texture_bands, int largest_radius);

}  // namespace nephos
