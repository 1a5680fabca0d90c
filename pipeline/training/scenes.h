// The images of a training set with their labels, read as often as training needs and never held whole.
#pragma once

#include <functional>
#include <memory>
#include <set>
#include <vector>

#include "core/texture/auto_range.h"
#include "core/texture/point_texture.h"
#include "core/training/samples.h"
#include "geo/labels/labels.h"

namespace nephos {

class Scenes {
 public:
  using Opener = std::function<std::shared_ptr<Source>(size_t image)>;

  // `labels` is one file for all the images, or one for each.
  Scenes(size_t count, Opener open, std::vector<std::shared_ptr<LabelFile>> labels, size_t memory);

  int band_count() const { return band_count_; }  // without alpha
  const std::vector<std::string>& files() const { return files_; }
  std::shared_ptr<Source> open(size_t image) const;

  struct Survey {
    std::vector<LabelledPixels> labelled;  // where all the bands are valid
    std::map<int, RangeSampler> ranges;
    std::map<int, std::set<std::string>> pixel_types;
    std::map<int, std::set<double>> magnitudes;  // of each image's largest values, unless they are bytes
    std::set<double> pixel_sizes;
  };
  // Only `range_bands` make it read where there are no labels.
  Survey survey(const std::vector<int>& bands, const std::vector<int>& range_bands, const Log& log) const;

  // A row for each sample.
  std::vector<float> features(const std::vector<Sample>& samples, const Recipe& recipe,
                              PointTexture::Mode mode) const;

 private:
  // Side by side where there are enough images; otherwise in turn, which leaves the threads to `work`.
  void for_each_image(const std::function<void(size_t image, size_t memory)>& work) const;

  size_t count_;
  Opener open_;
  std::vector<std::shared_ptr<LabelFile>> labels_;
  size_t memory_;
  int band_count_ = 0;
  bool all_files_ = true;
  std::vector<std::string> files_;
};

}  // namespace nephos
