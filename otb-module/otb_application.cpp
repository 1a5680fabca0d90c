// Any of Nephos's applications as an OTB application.
#include <iostream>

#include <itkVersion.h>
#include <otbWrapperApplicationFactoryBase.h>
#include <otbWrapperInputImageListParameter.h>
#include <otbWrapperNumericalParameter.h>
#include <otbWrapperOutputImageParameter.h>

#include "applications/command_line.h"
#include "applications/invocation.h"
#include "core/text.h"
#include "geo/posix.h"
#include "otb-module/itk_bridge.h"
#include "otb-module/parameter_types.h"

namespace nephos {
namespace {

// An ITK object starts with one reference, which the first smart pointer must take over.
template <class Object, class... Parts>
itk::SmartPointer<Object> make(const Parts&... parts) {
  itk::SmartPointer<Object> object = new Object(parts...);
  object->UnRegister();
  return object;
}

// Throws the one kind of exception whose message OTB prints as it is.
void as_otb_error(const std::function<void()>& work) try { work(); } catch (const itk::ExceptionObject&) {
  throw;
} catch (const std::exception& error) {
  throw itk::ExceptionObject(__FILE__, __LINE__, error.what());
}

// OTB's own numbers read "abc" as 0 and "2.7" as 2.
template <class Base>
class StrictNumber : public Base {
 public:
  explicit StrictNumber(const Parameter& declared) : declared_(declared) {}

  void FromString(const std::string& word) override {
    as_otb_error([&] { declared_.check(word); });
    this->m_Value = parse_number<typename Base::ScalarType>(word).value();
    this->SetActive(true);
  }
  // All the digits, for -outxml.
  std::string ToString() const override { return exact_text(this->GetValue()); }

 private:
  const Parameter& declared_;
};

wrapper::Parameter::Pointer strict_number(const Parameter& declared) {
  if (declared.key == "ram") return make<StrictNumber<wrapper::RAMParameter>>(declared).GetPointer();
  if (declared.kind == Kind::kInteger)
    return make<StrictNumber<wrapper::IntParameter>>(declared).GetPointer();
  if (declared.kind == Kind::kNumber)
    return make<StrictNumber<wrapper::DoubleParameter>>(declared).GetPointer();
  return nullptr;
}

// Something for OTB's progress watchers to observe.
class Task : public itk::ProcessObject {
 public:
  Task() = default;
};

// Under OTB's launcher an application has the process to itself, as under `nephos`.
bool is_launched() {
  return std::filesystem::path(posix::command_line().at(0))
      .filename()
      .string()
      .starts_with("otbApplicationLauncher");
}

Team& team_of_process() {
  static const std::unique_ptr<Team> team = is_launched() ? start_process() : std::make_unique<Team>();
  return *team;
}

class OtbApplication : public wrapper::Application {
 public:
  explicit OtbApplication(const nephos::Application& declared) : declared_(declared) {}
  const char* GetNameOfClass() const override { return declared_.name.c_str(); }

 private:
  friend class OtbInvocation;

  void DoInit() override {
    SetName(declared_.name);
    SetDescription(declared_.brief);
    SetDocLongDescription(declared_.details);
    SetDocLimitations(declared_.limitations);
    SetDocAuthors("Nephos");
    SetDocSeeAlso(declared_.see_also);
    AddDocTag(declared_.category);
    for (const Parameter& parameter : declared_.parameters) add(parameter);
    for (const std::string_view setting : split(std::string_view(declared_.example).substr(1), '-')) {
      const size_t space = setting.find(' '), end = setting.find_last_not_of(' ');
      SetDocExampleParameterValue(std::string(setting.substr(0, space)),
                                  std::string(setting.substr(space + 1, end - space)));
    }
  }

  void add(const Parameter& parameter) {
    std::string key = parameter.key;
    const std::string& usual = parameter.default_value;
    AddParameter(
        std::ranges::find(kParameterTypes, parameter.kind, [](auto pair) { return pair.first; })->second, key,
        parameter.label);
    if (const auto strict = strict_number(parameter)) {
      GetParameterList()->ReplaceParameter(key, strict);
      strict->SetName(parameter.label);
    }
    SetParameterDescription(key, parameter.help);
    if (!parameter.mandatory && parameter.kind != Kind::kChoice && parameter.kind != Kind::kGroup)
      MandatoryOff(key);
    for (const auto& [word, meaning] : parameter.choices) AddChoice(text(key, ".", word), meaning);
    if (usual.empty()) return;
    if (parameter.kind == Kind::kText) SetParameterString(key, usual, false);
    if (parameter.kind == Kind::kRasterOutput)
      SetDefaultOutputPixelType(key, otb_pixel_type(pixel_type_named(usual).value()));
    if (parameter.kind == Kind::kInteger)
      SetDefaultParameterInt(
          key, key == "ram" ? int(otb::ConfigurationManager::GetMaxRAMHint()) : std::stoi(usual));
  }

  static wrapper::ImagePixelType otb_pixel_type(GDALDataType type) {
    auto found = wrapper::ImagePixelType_uint8;
    while (pixel_type_named(wrapper::OutputImageParameter::ConvertPixelTypeToString(found)) != type)
      found = wrapper::ImagePixelType(found + 1);
    return found;
  }

  void DoUpdateParameters() override {
    for (const Parameter& parameter : declared_.parameters) {
      if (parameter.unless.empty()) continue;
      const bool needless =
          std::ranges::any_of(parameter.unless, [this](const std::string& key) { return HasValue(key); });
      needless ? MandatoryOff(parameter.key) : MandatoryOn(parameter.key);
    }
  }

  std::vector<wrapper::InputImageParameter*> images(const std::string& key) {
    auto* list = dynamic_cast<wrapper::InputImageListParameter*>(GetParameterByKey(key));
    if (!list) return {dynamic_cast<wrapper::InputImageParameter*>(GetParameterByKey(key))};
    std::vector<wrapper::InputImageParameter*> all;
    for (size_t i = 0; i < list->Size(); ++i) all.push_back(list->GetNthElement(i));
    return all;
  }

  Arguments arguments() {
    Arguments all;
    for (const Parameter& parameter : declared_.parameters) {
      const std::string& key = parameter.key;
      if (parameter.kind == Kind::kGroup || !HasValue(key)) continue;
      if (parameter.kind == Kind::kRaster || parameter.kind == Kind::kRasters) {
        for (const auto* image : images(key)) all[key].push_back(image->GetFileName());
      } else if (parameter.kind == Kind::kRasterOutput) {
        if (!IsParameterEnabled(key)) continue;
        all[key] = {GetParameterString(key), wrapper::OutputImageParameter::ConvertPixelTypeToString(
                                                 GetParameterOutputImagePixelType(key))};
      } else if (IsParameterEnabled(key) || !(parameter.is_list() || parameter.kind == Kind::kNumber)) {
        all[key] = parameter.is_list() ? GetParameterStringList(key) : std::vector{GetParameterAsString(key)};
      }
    }
    return all;
  }

  void DoExecute() override;

  void AfterExecuteAndWriteOutputs() override {
    for (const std::string& key : std::exchange(written_, {})) EnableParameter(key);
  }

  const nephos::Application& declared_;
  Team& team_ = team_of_process();  // joined this early, so that only the leader reports on the parameters
  std::vector<itk::ProcessObject::Pointer> kept_;  // filters and tasks, which OTB only points to
  std::vector<std::string> written_;               // outputs hidden from OTB's own writer
};

class OtbInvocation : public Invocation {
 public:
  explicit OtbInvocation(OtbApplication& host)
      : Invocation(host.declared_, host.arguments(), host.team_,
                   {[&host](const std::string& line) { host.GetLogger()->Info(line + "\n"); },
                    [&host](const std::string& line) { host.GetLogger()->Warning(line + "\n"); }}),
        host_(host) {}

  void watch(const std::string& description, const std::function<void(const Progress&)>& work) override {
    const auto task = make<Task>();
    host_.kept_.emplace_back(task);
    host_.AddProcess(task, description);
    // Through a pipe OTB's watcher prints only its last line. With -progress 0 there is no watcher.
    const bool watched = task->HasObserver(itk::ProgressEvent()), piped = !posix::output_is_terminal();
    int printed = -1;
    const auto report = [&](double fraction) {
      if (task->GetAbortGenerateData()) fail("Cancelled");
      const int percent = int(100 * fraction);
      if (percent == 100) return;  // not before the files are in place
      task->UpdateProgress(float(fraction));
      if (watched && piped && std::exchange(printed, percent) != percent)
        std::cout << progress_bar(description, percent) << std::endl;
    };
    task->InvokeEvent(itk::StartEvent());
    try {
      report(0);
      work(report);
    } catch (...) {
      if (watched && !piped) std::cout << '\n';  // the error gets a line of its own
      throw;
    }
    task->UpdateProgress(1);
    task->InvokeEvent(itk::EndEvent());
  }

 private:
  std::shared_ptr<Source> image_in_memory(const std::string& key, size_t index) override {
    return pipeline_source(host_.images(key).at(index)->GetDoubleVectorImage());
  }

  void offer(const std::string& key, const std::shared_ptr<const Operation>& operation,
             const std::shared_ptr<Source>& source, size_t layer, GDALDataType written) override {
    const auto filter = OperationFilter::New(operation, source, layer);
    host_.kept_.emplace_back(filter);
    host_.SetParameterOutputImage(key, filter->GetOutput());
    if (written == GDT_Unknown) return;
    // Should a chained application have OTB write this again, the codes must still fit.
    host_.SetParameterOutputImagePixelType(key, OtbApplication::otb_pixel_type(written));
    host_.written_.push_back(key);
    host_.DisableParameter(key);
  }

  OtbApplication& host_;
};

void OtbApplication::DoExecute() {
  AfterExecuteAndWriteOutputs();  // in case Execute() alone was called before
  as_otb_error([this] {
    // OTB has silently dropped all but the first value of a parameter that is no list.
    if (is_launched()) split_arguments(declared_, posix::command_line());
    OtbInvocation(*this).run([this](const std::string& cause) { GetLogger()->Fatal(cause + "\n"); });
  });
}

class Factory : public wrapper::ApplicationFactoryBase {
 public:
  explicit Factory(const Application& declared) : declared_(declared) {}
  const char* GetITKSourceVersion() const override { return ITK_SOURCE_VERSION; }
  const char* GetDescription() const override { return "ApplicationFactory"; }

 private:
  itk::LightObject::Pointer CreateObject(const char* name) override {
    return declared_.name == name ? make<OtbApplication>(declared_).GetPointer()
                                  : itk::LightObject::Pointer();
  }
  std::list<itk::LightObject::Pointer> CreateAllObject(const char* name) override {
    if (declared_.name != name && std::string_view(name) != "otbWrapperApplication") return {};
    return {CreateObject(declared_.name.c_str())};
  }

  const Application& declared_;
};

}  // namespace

itk::ObjectFactoryBase* application_factory(const char* name) {
  static std::map<std::string, itk::SmartPointer<Factory>> factories;
  return factories.try_emplace(name, make<Factory>(application_named(name))).first->second;
}

}  // namespace nephos
