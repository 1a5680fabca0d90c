// TrainPNN's work, from files to files.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/texture/choices.h"
#include "pipeline/training/training_cache.h"

namespace nephos {

struct TrainingJob {
  struct Set {
    std::vector<Scenes::Opener> images;
    std::vector<std::string> labels;
  };

  Set training, validation;  // the second may be empty
  std::string field, layer;
  TextureChoices texture;
  std::optional<double> sigma;
  std::optional<int> patterns;      // for each class
  std::vector<std::string> priors;  // "equal", "proportional", or a number for each class
  int seed = 0;
  std::string legend;
  std::string previous;                               // a model to compare the map with, if any
  std::string model_path, report_path, figures_path;  // the last two may be empty
  size_t memory = 0;
  bool force = false;              // accepts images that do not fit the first, or the model
  TrainingCache* cache = nullptr;  // if the training images are kept in memory between jobs
};

// Returns what to tell the user at the end.
std::vector<std::string> run_training(const TrainingJob& job, const Log& log,
                                      const std::function<void(double)>& progress);

}  // namespace nephos
