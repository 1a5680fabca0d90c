// From labelled samples to a committee, and an estimate of how it will do elsewhere.
#pragma once

#include "core/training/committee/design.h"
#include "core/training/committee/ground.h"
#include "core/training/committee/spectrum.h"

namespace nephos {

struct CommitteeInputs {
  std::vector<Sample> samples;
  std::vector<int> bands;               // ascending
  Pixels ground;                        // from all over the images
  std::vector<Pixels> of_classes = {};  // a few of each
  std::optional<int> largest_radius = {}, patterns = {};
  std::optional<Design> design = {};  // in place of the one that suits the samples
};

// The samples to draw of each class.
int committee_samples(size_t classes);

// `ground` is of the pixels of `inputs.ground`.
Training train_committee(CommitteeInputs inputs, const TrainingOptions& options, GroundSums& ground,
                         const SumsReader& read, const std::function<void(double)>& progress);

// Without the smoothing. Samples of classes that the model lacks are left out.
Assessment assess_committee(const Model& model, const std::vector<Sample>& samples, const SumsReader& read);

}  // namespace nephos
