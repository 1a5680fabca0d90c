// From labelled samples to a committee, and an estimate of how it will do elsewhere.
#pragma once

#include "core/training/committee/examples.h"
#include "core/training/pixel_sampler.h"
#include "core/training/training.h"

namespace nephos {

struct CommitteeInputs {
  std::vector<Sample> samples;
  std::vector<int> bands;                     // ascending
  std::vector<PixelSampler::Pixel> ground;    // from all over the images
  std::vector<PixelSampler::Pixel> labelled;  // a few of each class
  std::optional<int> largest_radius, patterns;
};

// The samples to draw of each class.
int committee_samples(size_t classes);

Training train_committee(CommitteeInputs inputs, const TrainingOptions& options, const SumsReader& read,
                         const std::function<void(double)>& progress);

// Without the smoothing. Samples of classes that the model lacks are left out.
Assessment assess_committee(const Model& model, const std::vector<Sample>& samples, const SumsReader& read);

}  // namespace nephos
