// A random sample of the images, labelled or not, stands for the whole map: it gives the classes' shares,
// the places to label next, and how much one model's map differs from another's.
#pragma once

#include "core/training/committee/examples.h"
#include "core/training/training.h"

namespace nephos {

// Gives the sums at the pixels that it is asked for, and after them those of the sample.
class GroundSums {
 public:
  // With the images' `bounds`, the sample is followed by the neighbours that doubtful_places() needs.
  GroundSums(std::vector<ImagePixel> sample, const std::vector<Rect>& bounds);

  // The sample lies all over the images, so its sums are costly, and are read only once.
  SampledSums read(std::vector<ImagePixel> pixels, Spectrum spectrum, const std::vector<Scale>& scales,
                   const SumsReader& reader);
  const std::vector<ImagePixel>& pixels() const { return pixels_; }
  size_t sample_size() const { return sample_size_; }

 private:
  struct Known {
    Spectrum spectrum;
    Scale scale;
    std::vector<Table> windows;
  };
  const Known* find(const Spectrum& spectrum, const Scale& scale) const;

  std::vector<ImagePixel> pixels_;
  size_t sample_size_;
  std::vector<Known> known_;
};

// For some rows of each member's features, without the smoothing. On novel ground they tend to be equal.
Probabilities probabilities_at(const Committee& committee, const std::vector<Table>& features, int first_row);

// Unlabelled places where the map is unsure but the same all around, so that one class can be drawn there.
// The best come first, and they lie well apart.
std::vector<DoubtfulPlace> doubtful_places(const GroundSums& ground, const Probabilities& probabilities,
                                           const std::vector<LabelledPixels>& labelled);

// The share of the sample to which `previous` gives a class of another name.
double changed_share(const Training& training, const Model& previous, GroundSums& ground,
                     const SumsReader& reader);

}  // namespace nephos
