// A map's accuracy and the true areas of its classes, from a sample or from a census.
//
// Every figure is a ratio of two estimated totals, with the variance of its linearisation. For points whose
// strata are the map's classes, that gives the formulas of Olofsson and others (Remote Sensing of Environment
// 148, 2014); for other strata, those of Stehman (International Journal of Remote Sensing 35, 2014).
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace nephos {

constexpr int kOffTheMap = -1;

// Classes and strata are indices.
struct Observation {
  int stratum, mapped, reference;
  double weight;  // 1 for a point, and otherwise its area
};

// What was chosen at once: a point, or a polygon with what it covers, in the order of the strata.
struct SampleUnit {
  std::vector<Observation> observations;
  int64_t copies = 1;
};

struct Estimate {
  double value;
  double margin;  // half the 95% interval, by the normal distribution
  // For a proportion, Wilson's 95% interval at the same precision. It stays within 0 and 1, and does not
  // vanish when no point was wrong.
  double low, high;
};

struct Accuracy {
  struct Class {
    Estimate share;  // of the area, corrected
    std::optional<Estimate> users, producers;
  };

  Estimate overall;
  std::vector<Class> classes;
  std::vector<std::vector<Estimate>> matrix;  // shares of the area, with a row for each mapped class
  std::vector<int64_t> units;                 // in each stratum
};

// A stratum of under two units has no variance of its own, so every margin that it bears on grows by its
// whole area. One without any is left out of the values.
Accuracy estimate_from_sample(int classes, const std::vector<double>& stratum_areas,
                              const std::vector<SampleUnit>& sample);

// From the area of each pair of a mapped and a reference class. The margins are 0.
Accuracy estimate_from_census(const std::vector<std::vector<double>>& areas);

}  // namespace nephos
