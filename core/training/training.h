// What training is asked for, and what it gives, for both kinds of model.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/model/model.h"
#include "core/training/assessment.h"
#include "core/training/metric.h"

namespace nephos {

struct TrainingOptions {
  std::optional<double> sigma = {};
  std::map<int, double> priors = {};  // by code; if empty, the kind of model has a default
  uint64_t seed = 0;
  bool explain = false;  // whether a committee's Findings are wanted
};

// What a committee's report shows beyond its accuracy.
struct Findings {
  // Mean recall on held-out samples: of a member alone, and of the committee without it.
  struct Scale {
    std::optional<double> alone, without;
  };
  // A labelled area or point whose held-out samples mostly get another class.
  struct Suspect {
    Sample sample;  // one of them
    int taken_for;  // a code
    double share;   // of its samples
  };

  std::vector<Scale> scales;      // for each member
  std::vector<Suspect> suspects;  // the clearest first
  // How far the probability of the samples' own class falls, on average, when a band's values or all texture
  // are withheld.
  std::map<int, double> bands;
  double texture = 0;
};

// For each of some pixels, that of each class.
using Probabilities = std::vector<std::vector<double>>;

struct DoubtfulPlace {
  ImagePixel at;
  double confidence;
};

struct Training {
  enum class Held { kAreas, kScenes, kSeparateImages };

  Model model;  // with class codes, but no names or colours
  Assessment assessment;
  Held held = Held::kAreas;
  std::vector<Sample> samples;  // that it learnt from, by ascending class
  Radius apart;  // a sample that is no farther than this from one of those says little about other ground
  std::vector<BandwidthPoint> curve;  // of a single network
  Findings findings;
  Probabilities ground;  // of a committee that is explained: at the pixels of its GroundSums
};

}  // namespace nephos
