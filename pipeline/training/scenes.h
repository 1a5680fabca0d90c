// The images of a training set with their labels, read as often as training needs and never held whole.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/model/model_input.h"
#include "core/texture/point_texture.h"
#include "core/training/samples.h"
#include "geo/labels/labels.h"
#include "pipeline/training/same_ground.h"

namespace nephos {

class Scenes {
 public:
  using Opener = std::function<std::shared_ptr<Source>()>;

  // `labels` is one file for all the images, or one for each. The images' bands are matched to `input`, or
  // else to the first's.
  Scenes(std::vector<Opener> images, std::vector<std::shared_ptr<LabelFile>> labels, size_t memory,
         bool force, std::optional<ModelInput> input = {});

  size_t size() const { return images_.size(); }
  const ModelInput& input() const { return input_; }
  const std::vector<std::string>& files() const { return files_; }
  const std::vector<std::string>& names() const { return names_; }
  const std::vector<SameGround::Image>& places() const { return places_; }
  const LabelFile& labels(size_t image) const { return *labels_[image]; }
  std::shared_ptr<Source> open(size_t image) const;
  void keep_fill(bool keep) { keep_fill_ = keep; }

  // Side by side where there are enough images; otherwise in turn, which leaves the threads to `work`.
  void for_each_image(const std::function<void(size_t image, size_t memory)>& work) const;

  // A row for each sample.
  std::vector<float> features(const std::vector<Sample>& samples, const Recipe& recipe,
                              PointTexture::Mode mode) const;

 private:
  std::vector<Opener> images_;
  std::vector<std::shared_ptr<LabelFile>> labels_;
  size_t memory_;
  bool force_;
  ModelInput input_;
  bool all_files_ = true, keep_fill_ = false;
  std::vector<std::string> files_, names_;
  std::vector<SameGround::Image> places_;
};

}  // namespace nephos
