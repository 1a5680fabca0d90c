// A job's training and validation sets, surveyed: which bands and pixels count, and what lies on the same
// ground.
#pragma once

#include "core/training/training.h"
#include "pipeline/training/survey.h"
#include "pipeline/training/training_job.h"

namespace nephos {

// What is read of the images: a committee has no recipe.
struct Reading {
  BandsRead bands;
  std::optional<Recipe> recipe;
};

class TrainingData {
 public:
  // Opens the files, and reads only the labels.
  TrainingData(const TrainingJob& job, const Log& log);

  // Reads the images.
  Reading survey_all();

  // Of the grey levels of each band that is read.
  std::map<int, Range> ranges() const;
  // Of the survey's pixels from all over the images.
  GroundSums& ground_sums(bool with_neighbours);
  std::vector<Sample> training_samples(int per_class) const;
  // Those that lie neither in the training labels nor close to a training sample.
  std::vector<Sample> validation_samples(const Training& training, int per_class) const;
  void describe_input(Model& model) const;
  // Each class's mean colour, if the images are colour pictures.
  std::map<int, Colour> class_colours() const;

  Labels labels, validation_labels;
  Scenes scenes;
  std::optional<Scenes> validation;
  std::optional<Survey> survey, validation_survey;

 private:
  std::vector<ImagePixel> probes(bool of_validation) const;
  Survey survey_training(bool keep_fill);
  void keep_labelled_fill();
  void compare_images();
  void record_scales(Model& model) const;

  const TrainingJob& job_;
  const Log& log_;
  TrainingCache own_cache_;
  TrainingCache& cache_ = job_.cache ? *job_.cache : own_cache_;
  std::optional<SameGround> same_ground_;
  BandsRead read_;
  const std::vector<int>& bands_ = read_.numbers;
  bool keeps_fill_ = false;
};

}  // namespace nephos
