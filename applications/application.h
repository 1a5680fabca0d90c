// What the applications share: parameters that are checked and not clamped, inputs, outputs and one-line
// errors.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <otbWrapperApplication.h>

#include "pipeline/operations.h"
#include "pipeline/texture_choices.h"

namespace nephos {

class Application : public otb::Wrapper::Application {
 protected:
  using Type = otb::Wrapper::ParameterType;
  enum Need { kOptional, kMandatory };

  Application();

  virtual void run() = 0;

  void add(Type type, const std::string& key, const std::string& name, const std::string& description,
           Need need = kOptional);
  void add_choice(const std::string& key, const std::string& name, const std::string& description,
                  const std::vector<std::pair<std::string, std::string>>& choices);
  void add_texture_options();
  void add_validity_options();  // -mask and -nodata
  void add_keep_fill();
  void add_force();
  void add_device();
  void add_memory();

  bool given(const std::string& key) const { return HasValue(key) && IsParameterEnabled(key); }
  std::optional<int> integer(const std::string& key, int low, int high) const;
  std::optional<double> number(const std::string& key) const;
  // A list, split at white space too.
  std::vector<std::string> words(const std::string& key);
  TextureChoices texture_choices();
  Device device() const;
  size_t memory() const;
  Log log() const;

  using Opener = std::function<std::shared_ptr<Source>()>;
  // The scenes of an image parameter or a list, with -mask, -nodata and -keepfill applied. If `group`, the
  // band files of one scene are one image.
  std::vector<Opener> scenes(const std::string& key, bool group = true);
  std::shared_ptr<Source> open(const std::string& key) { return scenes(key).front()(); }
  std::shared_ptr<Source> open_classes(const std::string& key);
  // Adapts an image to the model, and refuses one of another kind as far as -force leaves that.
  void require_fit(const Model& model, Source& image) const;
  bool forced() const { return GetParameterInt("force") != 0; }

  // Offers each layer in memory under its key, and writes those whose key has a file name.
  void deliver(Operation operation, const std::shared_ptr<Source>& source,
               const std::vector<std::string>& keys, std::vector<std::string> other_inputs = {});
  // Runs `work` with a progress bar.
  void watch(const std::string& description,
             const std::function<void(const std::function<void(double)>&)>& work);

 private:
  void DoUpdateParameters() override {}
  void DoExecute() final;
  void AfterExecuteAndWriteOutputs() final;
  std::shared_ptr<Source> open_codes_of(const std::string& key);
  std::shared_ptr<Source> with_validity(std::shared_ptr<Source> source);

  std::vector<itk::ProcessObject::Pointer> kept_;  // filters and progress sources, which OTB only points to
  std::vector<std::string> written_;               // outputs hidden from OTB's own writer
};

}  // namespace nephos
