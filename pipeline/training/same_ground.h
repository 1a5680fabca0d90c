// Images that show the same ground in the same state, so that a model trained on one must not be tested on
// the other. Overlapping is not enough: another day's clouds over the same sea are new. Where the images
// overlap, their values must correlate, or their labels agree.
#pragma once

#include <optional>
#include <vector>

#include "core/training/samples.h"
#include "geo/place/placement.h"

namespace nephos {

class SameGround {
 public:
  struct Image {
    Placement placement;
    Rect bounds;
  };
  explicit SameGround(std::vector<Image> images);

  // The pixels whose values decide() needs.
  const std::vector<ImagePixel>& probes() const { return probes_; }
  // With a value for each probe, NaN where it is invalid, and each image's labels, which must outlive this.
  void decide(const std::vector<float>& values, std::vector<const LabelledPixels*> labels);

  // Sets the samples' twins. Their images count from `first_image`, and their twins' from 0.
  void find_twins(std::vector<Sample>& samples, int first_image) const;
  // Whether one of the first `images` has a label on the ground of this pixel.
  bool is_labelled(ImagePixel pixel, int images) const;

 private:
  struct Pair {
    int first, second;
    size_t first_probe, end_probe;  // those of the two images alternate
  };

  void add_pair(int first, int second);
  std::optional<ImagePixel> carried(ImagePixel pixel, int to, bool inside) const;
  bool labels_agree(const Pair& pair) const;

  std::vector<Image> images_;
  std::vector<const LabelledPixels*> labels_;
  std::vector<Pair> pairs_;
  std::vector<ImagePixel> probes_;
  std::vector<int> site_;  // for each image, the first that shows its ground
  mutable std::map<std::pair<std::string, std::string>, Reprojection> reprojections_;
};

}  // namespace nephos
