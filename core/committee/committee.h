// The default predictor as it is trained and stored: small networks at several scales, whose posteriors are
// multiplied and then smoothed along the image's edges. docs/committee.md defines each step.
#pragma once

#include <optional>
#include <vector>

#include "core/committee/moments.h"

namespace nephos {

constexpr int kMaxAxes = 16, kMaxMembers = 16, kMaxMemberPatterns = 256;
constexpr int kMaxWindowRadius = 15, kMaxSmoothing = 25;  // in cells
constexpr int kMaxCommitteeBands = 1024;
constexpr float kNeverDecisive = 1000;

// Puts a band on a scale that all bands share, with its tails pulled in.
struct BandScaling {
  int band = 1;
  std::optional<double> least;  // if given, the band's binary logarithm is taken, of this value or more
  double centre = 0, spread = 1;
  float mean = 0, deviation = 1;  // of sign(x) · log2(1 + |x|), where x = (value − centre) / spread
  float reliance = 0;  // the share of the committee's certainty that a pixel loses if it lacks the band

  bool operator==(const BandScaling&) const = default;
};

// A principal component of the scaled bands.
struct Component {
  std::vector<float> weights;  // one for each band
  float deviation = 1;

  bool operator==(const Component&) const = default;
};

// What turns a pixel's bands into the components that all features are made of.
struct Spectrum {
  std::vector<BandScaling> bands;  // ascending
  std::vector<Component> components;

  std::vector<int> band_numbers() const;
  bool operator==(const Spectrum&) const = default;
};

// The features of one network: each statistic in each window.
struct Scale {
  int level = 0;           // its cells are 2^level pixels wide; at level 0 it sees the pixel alone
  std::vector<int> radii;  // of the windows, in cells, ascending
  std::vector<CellStatistic> statistics;
  int blur = 0;  // the radius, in cells, over which its posteriors are averaged

  int features() const { return int(radii.size() * statistics.size()); }
  // Of the widest window, in pixels.
  int width() const { return (2 * radii.back() + 1) << level; }
};

struct Member {
  struct Class {
    std::vector<float> weights;   // these add up to 1
    std::vector<float> patterns;  // a row of coordinates each
    float bandwidth = 1;
    // In the network of pixels: the binary logarithm of the lead in density from which a pixel has this
    // class, whatever surrounds it.
    float decisive = kNeverDecisive;
  };

  Scale scale;
  float weight = 1;           // the power of its posteriors in the product
  std::vector<float> centre;  // of each feature
  // A row of weights on the centred features each, with about unit variance within a class. The first
  // `dimensions` give the coordinates. Any others only measure novelty.
  std::vector<float> axes;
  int dimensions = 1;
  std::optional<float> familiar;  // if it measures novelty: the squared distance beyond which ground is novel
  std::vector<Class> classes;     // in the model's order
};

struct Committee {
  Spectrum spectrum;
  std::vector<Member> members;  // from fine to coarse
  std::vector<float> priors;    // relative to one another
  int smoothing = 0;            // the guided filter's radius in cells; 0 for none
  // The power that probabilities are raised to before they are reported, without smoothing and with it.
  float sharpness = 1, smoothed_sharpness = 1;

  // How far from a pixel another can change its result.
  int reach() const;
  int pattern_count(size_t of_class) const;
  int coordinates() const;  // of all the members
  void validate() const;
};

std::vector<Scale> scales_of(const std::vector<Member>& members);
// How far beyond some pixels the image must be known for the features at them.
int reach_of(const std::vector<Scale>& scales);

}  // namespace nephos
