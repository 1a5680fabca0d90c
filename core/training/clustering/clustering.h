// Kinds of ground in a random sample of pixels, and a committee that maps them.
#pragma once

#include "core/training/committee/trainer.h"

namespace nephos {

constexpr int kMaxClusters = 100;

class Clustering {
 public:
  struct Options {
    std::optional<int> count;   // by default, as many as the images bear out
    std::optional<int> radius;  // of the patterns, in pixels
    uint64_t seed = 0;
  };
  struct Cluster {
    double share = 0;                 // of the sample
    std::vector<ImagePixel> typical;  // a few, well apart, with the same all around
  };

  // `ground` is the sample, and `bounds` are the images'.
  Clustering(const std::vector<int>& bands, const Pixels& ground, const std::vector<Rect>& bounds,
             const Options& options, const SumsReader& read);

  // Clusters that are given the same code become one class.
  Model model(const std::vector<int>& codes) const;
  // Of the widest window that tells them apart.
  int width() const { return scales_[compared_ - 1].width(); }

  std::vector<Cluster> clusters;  // from dark to bright; fewer than were asked for if the images have no more

 private:
  CommitteeInputs inputs_;
  uint64_t seed_;
  std::vector<Scale> scales_;
  size_t compared_;                 // the first so many of them
  std::vector<ImagePixel> pixels_;  // the sample, and then as many neighbours at each distance
  std::vector<int> labels_;         // of those, or −1 where one is invalid
  SampledSums sums_;
};

}  // namespace nephos
