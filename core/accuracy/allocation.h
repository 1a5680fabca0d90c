// How many sample points each class of a map gets.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace nephos {

constexpr int kMaxSampleSize = 1'000'000;

struct SampleStratum {
  double area;
  int64_t pixels;
  double expected_accuracy;  // the user's
};

struct SampleDesign {
  std::optional<int> size;    // of the whole sample
  double standard_error = 0;  // of the overall accuracy; it decides if no size is given
  std::optional<int> least;   // for each class. By default 50, or fewer if that is over 3/4 of a given size
};

// Each class gets the least number, or all its pixels if it has fewer. Every further point goes where it
// lowers the variance of the overall accuracy most, which is Neyman's allocation in whole numbers.
std::vector<int> allocate(const std::vector<SampleStratum>& strata, const SampleDesign& design);

// Of the overall accuracy, if the classes are as accurate as expected.
double expected_standard_error(const std::vector<SampleStratum>& strata, const std::vector<int>& sizes);

}  // namespace nephos
