// The images of a training set with their labels, read as often as training needs and never held whole.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/texture/point_texture.h"
#include "core/training/committee/examples.h"
#include "core/training/samples.h"
#include "geo/labels/labels.h"
#include "pipeline/training/same_ground.h"

namespace nephos {

class Scenes {
 public:
  using Opener = std::function<std::shared_ptr<Source>()>;

  // `labels` is one file for all the images, one for each, or none. The images' bands are matched to `input`,
  // or else to the first's.
  Scenes(std::vector<Opener> images, std::vector<std::shared_ptr<LabelFile>> labels, size_t memory,
         bool force, std::optional<ModelInput> input = {});

  size_t size() const { return images_.size(); }
  size_t memory() const { return memory_; }
  const ModelInput& input() const { return input_; }
  const std::vector<std::string>& files() const { return files_; }
  const std::vector<std::string>& names() const { return names_; }
  const std::vector<SameGround::Image>& places() const { return places_; }
  std::vector<Rect> bounds() const;
  // Of its middle, in its image's CRS.
  Point ground_of(ImagePixel pixel) const {
    return places_[pixel.image].placement.to_ground({pixel.x + 0.5, pixel.y + 0.5});
  }
  bool has_labels() const { return !labels_.empty(); }
  const LabelFile& labels(size_t image) const { return *labels_[image]; }
  std::shared_ptr<Source> open(size_t image) const;
  void keep_fill(bool keep) { keep_fill_ = keep; }
  // For images that are decoded already. Of a file, it is faster to read whole strips.
  void read_in_any_order() { any_order_ = true; }

  // Side by side where there are enough images; otherwise in turn, which leaves the threads to `work`.
  void for_each_image(const std::function<void(size_t image, size_t memory)>& work) const;

  // A row for each sample.
  std::vector<float> features(const std::vector<Sample>& samples, const Recipe& recipe) const;
  SumsReader sums_reader() const {
    return [this](const auto&... arguments) { return sums(arguments...); };
  }

 private:
  SampledSums sums(const std::vector<ImagePixel>& pixels, const Spectrum& spectrum,
                   const std::vector<Scale>& scales) const;
  // It is given a block, the rectangle around some of the pixels, and their numbers.
  using StripWork = std::function<void(const Block&, const Rect&, std::span<const size_t>)>;
  // Reads the surroundings of the pixels in strips, within half the memory at `own_bytes` more for each
  // pixel. `start` is called for each image, with the memory that is left.
  void for_each_strip(const std::vector<ImagePixel>& pixels, const std::vector<int>& bands, Radius reach,
                      size_t own_bytes, const std::function<StripWork(size_t memory)>& start) const;

  std::vector<Opener> images_;
  std::vector<std::shared_ptr<LabelFile>> labels_;
  size_t memory_;
  bool force_;
  ModelInput input_;
  bool all_files_ = true, keep_fill_ = false, any_order_ = false;
  std::vector<std::string> files_, names_;
  std::vector<SameGround::Image> places_;
};

}  // namespace nephos
