// One run of an application: its arguments as values and images, its ranks, its log and its outputs.
#pragma once

#include <memory>
#include <optional>
#include <set>

#include "applications/application.h"
#include "core/texture/choices.h"
#include "pipeline/operations.h"
#include "pipeline/raster/writer.h"

namespace nephos {

struct TrainingCache;

class Invocation {
 public:
  Invocation(const Application& application, Arguments arguments, Team& team, Log log)
      : team(team), log(std::move(log)), application_(application), arguments_(std::move(arguments)) {}
  virtual ~Invocation() = default;

  // A failure is thrown, or on several ranks given to `report` before they all end.
  void run(const Team::Report& report);

  bool given(const std::string& key) const { return arguments_.contains(key); }
  // The first word, or the default.
  std::string word(const std::string& key) const;
  std::vector<std::string> list(const std::string& key) const;
  // A list, split at white space too.
  std::vector<std::string> words(const std::string& key) const;
  bool flag(const std::string& key) const;
  std::optional<int> integer(const std::string& key, int low, int high) const;
  std::optional<double> number(const std::string& key) const;

  TextureChoices texture_choices() const;
  Resources resources() const;
  size_t memory() const;

  using Opener = std::function<std::shared_ptr<Source>()>;
  // The scenes of an image parameter or a list, with -mask, -nodata and -keepfill applied. If `group`, the
  // band files of one scene are one image.
  std::vector<Opener> scenes(const std::string& key, bool group = true);
  // A class raster, with -mask and -nodata applied.
  std::shared_ptr<Source> open_classes(const std::string& key, size_t index = 0);
  // Adapts an image to the model, and refuses one of another kind unless -force is set.
  void require_compatible(const Model& model, Source& image, const Team& readers) const;

  // Writes each layer of the operation whose key has a file name.
  void deliver(Operation operation, const std::shared_ptr<Source>& source, const Team& writers,
               const std::vector<std::string>& keys, std::vector<std::string> other_inputs = {},
               const Observer& observe = {});
  // Once the image has been read.
  void mention_fill(const Source& image) const;
  // What earlier runs have learnt of the images of -il, if the process keeps that.
  virtual TrainingCache* training_cache() { return nullptr; }
  // Runs `work` with a progress bar.
  virtual void watch(const std::string& description, const std::function<void(const Progress&)>& work) = 0;

  Team& team;
  const Log log;

 protected:
  virtual std::shared_ptr<Source> open_scene(const std::vector<std::string>& files);
  // Where applications are chained in memory, these take an image from the one before, and offer a layer to
  // the next. `written` is the layer's pixel type if it goes to a file too.
  virtual std::shared_ptr<Source> image_in_memory(const std::string& key, size_t index);
  virtual void offer(const std::string& /*key*/, const std::shared_ptr<const Operation>& /*operation*/,
                     const std::shared_ptr<Source>& /*source*/, size_t /*layer*/, GDALDataType /*written*/) {}

 private:
  std::shared_ptr<Source> open_codes_of(const std::string& key, size_t index = 0);
  std::shared_ptr<Source> with_validity(std::shared_ptr<Source> source);
  Target target(const std::string& key) const;

  const Application& application_;
  const Arguments arguments_;
};

// By OTB's names. Nothing for one that no output can have.
std::optional<GDALDataType> pixel_type_named(const std::string& name);

}  // namespace nephos
