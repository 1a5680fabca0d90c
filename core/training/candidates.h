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

// The largest radius that the labels support. A window is no wider than a typical labelled area, or than the
// way from a typical point to one of another class, and a typical class's areas hold fifteen windows. A wider
// one would learn the surroundings of the labels, from too few independent samples to notice.
int supported_radius(const std::vector<Sample>& samples);

// Up to three bands that differ most from one another, given a `pixel` feature for each. Texture in a band
// that follows another adds cost and nothing else.
std::vector<int> distinct_bands(const Dataset& pixels);

std::vector<Feature> candidate_features(const SearchBounds& bounds, const std::vector<int>& bands,
                                        const std::vector<int>& texture_bands, int largest_radius);

}  // namespace nephos
