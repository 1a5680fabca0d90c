#include "applications/application.h"

#include <cerrno>
#include <fstream>
#include <mutex>

#include <otbWrapperInputImageListParameter.h>
#include <otbWrapperNumericalParameter.h>

#include "core/text.h"
#include "geo/gdal_support.h"
#include "geo/products/products.h"
#include "geo/scene/open_source.h"
#include "otb-module/itk_bridge.h"
#include "pipeline/fit.h"
#include "pipeline/mpi/team.h"
#include "pipeline/raster/writer.h"

namespace nephos {
namespace {

namespace wrapper = otb::Wrapper;

// OTB reads "abc" as 0 and "2.7" as 2.
template <class Base>
class StrictNumber : public Base {
 public:
  static wrapper::Parameter::Pointer create(const std::string& full_key) {
    const itk::SmartPointer<StrictNumber> parameter = new StrictNumber;
    parameter->UnRegister();  // an ITK object starts with one reference
    parameter->full_key_ = full_key;
    return parameter.GetPointer();
  }

  void FromString(const std::string& word) override {
    using Number = typename Base::ScalarType;
    const auto value = parse_number<Number>(word);
    if (!value || *value < this->m_MinimumValue) {
      const char* wanted = std::is_unsigned_v<Number>   ? "a whole number from 1"
                           : std::is_integral_v<Number> ? "a whole number"
                                                        : "a finite number, such as 0.5";
      throw itk::ExceptionObject(__FILE__, __LINE__,
                                 text("-", full_key_, " needs ", wanted, ", not '", word, "'"));
    }
    this->m_Value = *value;  // SetValue() would turn NaN into the largest number
    this->SetActive(true);
  }

  // All the digits, for -outxml.
  std::string ToString() const override { return exact_text(this->GetValue()); }

 private:
  std::string full_key_;
};

wrapper::Parameter::Pointer strict_parameter(wrapper::ParameterType type, const std::string& key) {
  if (type == wrapper::ParameterType_Int) return StrictNumber<wrapper::IntParameter>::create(key);
  if (type == wrapper::ParameterType_Double) return StrictNumber<wrapper::DoubleParameter>::create(key);
  if (type == wrapper::ParameterType_RAM) return StrictNumber<wrapper::RAMParameter>::create(key);
  return nullptr;
}

constexpr std::pair<wrapper::ImagePixelType, GDALDataType> kPixelTypes[] = {
    {wrapper::ImagePixelType_uint8, GDT_Byte},    {wrapper::ImagePixelType_int16, GDT_Int16},
    {wrapper::ImagePixelType_uint16, GDT_UInt16}, {wrapper::ImagePixelType_int32, GDT_Int32},
    {wrapper::ImagePixelType_uint32, GDT_UInt32}, {wrapper::ImagePixelType_float, GDT_Float32},
    {wrapper::ImagePixelType_double, GDT_Float64}};

std::string command_line() { return text(std::ifstream("/proc/self/cmdline").rdbuf()); }

}  // namespace

// This early, so that only the leader reports on the parameters. A program that chains applications may have
// its own use for MPI, and is left alone.
Application::Application() {
  static std::once_flag once;
  if (std::string_view(program_invocation_short_name).starts_with("otbApplicationLauncher"))
    std::call_once(once, team::start);
}

void Application::add(Type type, const std::string& key, const std::string& name,
                      const std::string& description, Need need) {
  AddParameter(type, key, name);
  if (const auto strict = strict_parameter(type, key)) {
    std::string path = key;
    GetParameterList()->ReplaceParameter(path, strict);
    strict->SetName(name);
  }
  SetParameterDescription(key, description);
  if (need == kOptional) MandatoryOff(key);
}

void Application::add_choice(const std::string& key, const std::string& name, const std::string& description,
                             const std::vector<std::pair<std::string, std::string>>& choices) {
  add(wrapper::ParameterType_Choice, key, name, description, kMandatory);
  for (const auto& [value, meaning] : choices) AddChoice(text(key, ".", value), meaning);
}

void Application::add_validity_options() {
  add(wrapper::ParameterType_InputImage, "mask", "Mask",
      "Pixels are invalid where this image is 0 or no-data.");
  add(wrapper::ParameterType_Double, "nodata", "No-data value",
      "A stored value that marks invalid pixels, besides the image's own no-data value, mask and NaN.");
}

void Application::add_keep_fill() {
  add(wrapper::ParameterType_Bool, "keepfill", "Keep untagged fill",
      "Takes black collars, gaps and values such as -9999 for data, which are otherwise invalid.");
}

void Application::add_force() {
  add(wrapper::ParameterType_Bool, "force", "Skip the checks of the images",
      "Accepts an image of another resolution, unit, processing or scale of values than the training "
      "images.");
}

void Application::add_device() {
  add_choice("device", "Device", "Where to compute. Features and labels are the same on both.",
             {{"auto", "The faster for the job's size"}, {"cpu", "CPU"}, {"gpu", "NVIDIA GPU"}});
}

void Application::add_memory() {
  add(wrapper::ParameterType_RAM, "ram", "Available RAM (MB)", "Memory for image buffers.");
  SetDefaultParameterInt("ram", int(otb::ConfigurationManager::GetMaxRAMHint()));
}

std::optional<int> Application::integer(const std::string& key, int low, int high) const {
  if (!HasValue(key)) return std::nullopt;
  require_between("-" + key, GetParameterInt(key), low, high);
  return GetParameterInt(key);
}

std::optional<double> Application::number(const std::string& key) const {
  return given(key) ? std::optional(GetParameterDouble(key)) : std::nullopt;
}

std::vector<std::string> Application::words(const std::string& key) {
  std::vector<std::string> all;
  for (const std::string& value : given(key) ? GetParameterStringList(key) : std::vector<std::string>()) {
    std::istringstream stream(value);
    for (std::string word; stream >> word;) all.push_back(word);
  }
  return all;
}

Device Application::device() const {
  const std::string chosen = GetParameterString("device");
  return chosen == "cpu" ? Device::kCpu : chosen == "gpu" ? Device::kGpu : Device::kAuto;
}

size_t Application::memory() const { return size_t(unsigned(GetParameterInt("ram"))) << 20; }

Log Application::log() const {
  return {[this](const std::string& line) { GetLogger()->Info(line + "\n"); },
          [this](const std::string& line) { GetLogger()->Warning(line + "\n"); }};
}

std::vector<Application::Opener> Application::scenes(const std::string& key, bool group) {
  std::vector<wrapper::InputImageParameter*> images;
  if (auto* list = dynamic_cast<wrapper::InputImageListParameter*>(GetParameterByKey(key))) {
    for (size_t i = 0; given(key) && i < list->Size(); ++i) images.push_back(list->GetNthElement(i));
  } else {
    images.push_back(dynamic_cast<wrapper::InputImageParameter*>(GetParameterByKey(key)));
  }
  std::vector<std::string> names;
  for (const auto* image : images) names.push_back(image->GetFileName());
  group &= std::ranges::count(names, "") == 0;
  std::vector<Opener> openers;
  const auto add_opener = [&](const Opener& plain) {
    openers.emplace_back([this, plain] {
      auto source = with_validity(plain());
      source->validity.keep_fill = GetParameterInt("keepfill") != 0;
      return source;
    });
  };
  for (const auto& scene : group ? group_band_files(names) : std::vector<std::vector<std::string>>())
    add_opener([scene] { return open_source(scene); });
  for (auto* image : group ? decltype(images)() : images) {
    add_opener([image] {
      return image->GetFileName().empty() ? pipeline_source(image->GetDoubleVectorImage())
                                          : open_source(image->GetFileName());
    });
  }
  return openers;
}

std::shared_ptr<Source> Application::open_codes_of(const std::string& key) {
  auto& image = dynamic_cast<wrapper::InputImageParameter&>(*GetParameterByKey(key));
  auto source = image.GetFileName().empty() ? pipeline_source(image.GetDoubleVectorImage())
                                            : open_codes(image.GetFileName());
  source->validity.keep_fill = true;
  return source;
}

std::shared_ptr<Source> Application::open_classes(const std::string& key) {
  return with_validity(open_codes_of(key));
}

std::shared_ptr<Source> Application::with_validity(std::shared_ptr<Source> source) {
  source->validity.nodata = number("nodata").value_or(NAN);
  if (HasValue("mask")) source->set_mask(open_codes_of("mask"));
  return source;
}

void Application::require_fit(const Model& model, Source& image) const {
  adapt_to(model, image, forced());
  if (!forced()) require_alike(model, image);
  warn_of_fill(model, image, log());
}

void Application::deliver(Operation operation, const std::shared_ptr<Source>& source,
                          const std::vector<std::string>& keys, std::vector<std::string> other_inputs) {
  const auto shared = std::make_shared<const Operation>(std::move(operation));
  std::vector<std::optional<Target>> targets(keys.size());
  std::vector<std::string> paths;
  for (size_t layer = 0; layer < keys.size(); ++layer) {
    const std::string& key = keys[layer];
    const auto filter = OperationFilter::New(shared, source, layer);
    kept_.emplace_back(filter);
    const bool to_file = given(key);
    SetParameterOutputImage(key, filter->GetOutput());
    if (!to_file) continue;
    const auto* type = std::ranges::find(kPixelTypes, GetParameterOutputImagePixelType(key),
                                         [](auto pair) { return pair.first; });
    if (type == std::end(kPixelTypes)) fail("-", key, " cannot have a complex pixel type");
    const Target& target = targets[layer].emplace(GetParameterString(key), type->second);
    paths.push_back(target.path);
    // Should a chained application have OTB write this again, the codes must still fit.
    const GDALDataType written = file_type(shared->layers[layer], target);
    SetParameterOutputImagePixelType(
        key, std::ranges::find(kPixelTypes, written, [](auto pair) { return pair.second; })->first);
    written_.push_back(key);
    DisableParameter(key);
  }
  if (paths.empty()) return;
  other_inputs.insert(other_inputs.end(), source->files.begin(), source->files.end());
  require_distinct(paths, other_inputs);
  watch("Writing " + paths.front(),
        [&](const Progress& progress) { write_rasters(*shared, *source, targets, memory(), progress); });
  if (source->met_fill())
    log().info("Untagged fill, such as a collar or a gap, was left out (-keepfill 1 keeps it)");
}

void Application::DoExecute() {
  AfterExecuteAndWriteOutputs();  // in case Execute() alone was called before
  team::report_failures_to([this](const std::string& cause) { GetLogger()->Fatal(cause + "\n"); });
  const auto stop = [](const std::string& cause) {
    if (team::size() > 1) team::abort(cause);
    throw itk::ExceptionObject(__FILE__, __LINE__, cause);  // which OTB prints as it is
  };
  try {
    const CacheLimit limit(memory());
    team::require_same(command_line(), "command: set NEPHOS_MPI=0 if each is to run its own");
    run();
  } catch (const itk::ExceptionObject& error) {
    if (team::size() > 1) stop(error.GetDescription());
    throw;
  } catch (const std::bad_alloc&) {
    stop("Out of memory: try a smaller -ram");
  } catch (const std::exception& error) {
    stop(error.what());
  }
  team::finish();
}

void Application::AfterExecuteAndWriteOutputs() {
  for (const std::string& key : std::exchange(written_, {})) EnableParameter(key);
}

}  // namespace nephos
