#include "applications/invocation.h"

#include "core/text.h"
#include "geo/gdal_support.h"
#include "geo/products/products.h"
#include "geo/scene/open_source.h"
#include "pipeline/compatibility.h"

namespace nephos {
namespace {

template <class Parse>
auto parse_each(const std::vector<std::string>& words, Parse parse) {
  std::vector<decltype(parse(""))> values(words.size());
  std::ranges::transform(words, values.begin(), parse);
  return values;
}

}  // namespace

std::optional<GDALDataType> pixel_type_named(const std::string& name) {
  static const std::map<std::string, GDALDataType> types{
      {"uint8", GDT_Byte},    {"int16", GDT_Int16},   {"uint16", GDT_UInt16}, {"int32", GDT_Int32},
      {"uint32", GDT_UInt32}, {"float", GDT_Float32}, {"double", GDT_Float64}};
  return types.contains(name) ? std::optional(types.at(name)) : std::nullopt;
}

void Invocation::run(const Team::Report& report) {
  std::string command = application_.name;
  for (const auto& [key, values] : arguments_) {
    // Each host may have a default of its own for the memory.
    for (const std::string& value : values) command += key == "ram" ? "" : text(key, '\0', value, '\0');
  }
  const auto body = [&] {
    try {
      const CacheLimit limit(memory());
      team.require_same(command, "command: set NEPHOS_MPI=0 if each is to run its own");
      application_.run(*this);
    } catch (const std::bad_alloc&) {
      fail("Out of memory: try a smaller -ram");
    }
  };
  team.run(body, report);
}

std::string Invocation::word(const std::string& key) const {
  return given(key) ? arguments_.at(key).front() : application_.find(key)->default_value;
}

std::vector<std::string> Invocation::list(const std::string& key) const {
  return given(key) ? arguments_.at(key) : std::vector<std::string>();
}

std::vector<std::string> Invocation::words(const std::string& key) const {
  std::vector<std::string> all;
  for (const std::string& value : list(key)) {
    std::istringstream stream(value);
    for (std::string each; stream >> each;) all.push_back(each);
  }
  return all;
}

bool Invocation::flag(const std::string& key) const {
  return std::set<std::string>{"1", "true", "on", "yes"}.contains(lower_case(word(key)));
}

std::optional<int> Invocation::integer(const std::string& key, int low, int high) const {
  const std::optional<int> value = parse_number<int>(word(key));
  if (value) require_between("-" + key, *value, low, high);
  return value;
}

std::optional<double> Invocation::number(const std::string& key) const {
  return parse_number<double>(word(key));
}

TextureChoices Invocation::texture_choices() const {
  return {words("features"),
          parse_each(words("bands"), parse_band),
          parse_each(words("radius"), parse_radius),
          parse_each(words("offsets"), parse_directions),
          integer("levels", 2, kMaxLevels),
          {number("range.min"), number("range.max"), parse_band_ranges(words("range.bands")),
           word("range.spacing")}};
}

Resources Invocation::resources() const {
  const std::string device = word("device");
  return {device == "cpu"   ? Device::kCpu
          : device == "gpu" ? Device::kGpu
                            : Device::kAuto,
          team, log, memory()};
}

size_t Invocation::memory() const { return size_t(integer("ram", 1, INT32_MAX).value()) << 20; }

std::vector<Invocation::Opener> Invocation::scenes(const std::string& key, bool group) {
  const std::vector<std::string> names = list(key);
  std::vector<std::vector<std::string>> grouped;
  for (const std::string& name : names) grouped.push_back({name});
  if (group && std::ranges::count(names, "") == 0) grouped = group_band_files(names);
  std::vector<Opener> openers;
  for (size_t i = 0; i < grouped.size(); ++i) {
    openers.emplace_back([this, key, i, files = grouped[i]] {
      auto source = with_validity(files.front().empty() ? image_in_memory(key, i) : open_scene(files));
      source->validity.keep_fill = flag("keepfill");
      return source;
    });
  }
  return openers;
}

std::shared_ptr<Source> Invocation::open_scene(const std::vector<std::string>& files) {
  return open_source(files);
}

std::shared_ptr<Source> Invocation::image_in_memory(const std::string& key, size_t /*index*/) {
  fail("-", key, " is given an empty name");
}

std::shared_ptr<Source> Invocation::open_classes(const std::string& key, size_t index) {
  return with_validity(open_codes_of(key, index));
}

std::shared_ptr<Source> Invocation::open_codes_of(const std::string& key, size_t index) {
  const std::string& name = arguments_.at(key).at(index);
  auto source = name.empty() ? image_in_memory(key, index) : open_codes(name);
  source->validity.keep_fill = true;
  return source;
}

std::shared_ptr<Source> Invocation::with_validity(std::shared_ptr<Source> source) {
  source->validity.nodata = number("nodata").value_or(NAN);
  if (given("mask")) source->set_mask(open_codes_of("mask"));
  return source;
}

void Invocation::require_compatible(const Model& model, Source& image, const Team& readers) const {
  adapt_to(model, image, flag("force"));
  if (!flag("force")) require_alike(model, image, readers);
  warn_of_fill(model, image, log);
}

Target Invocation::target(const std::string& key) const {
  const std::vector<std::string> given_words = list(key);
  const std::string name = given_words.size() > 1 ? given_words[1] : application_.find(key)->default_value;
  const std::optional<GDALDataType> type = pixel_type_named(name.empty() ? "float" : name);
  if (!type) fail("-", key, " cannot have a complex pixel type");
  return Target(given_words.front(), *type);
}

void Invocation::deliver(Operation operation, const std::shared_ptr<Source>& source, const Team& writers,
                         const std::vector<std::string>& keys, std::vector<std::string> other_inputs,
                         const Observer& observe) {
  const auto shared = std::make_shared<const Operation>(std::move(operation));
  std::vector<std::optional<Target>> targets(keys.size());
  std::vector<std::string> paths;
  for (size_t layer = 0; layer < keys.size(); ++layer) {
    GDALDataType written = GDT_Unknown;
    if (given(keys[layer])) {
      const Target& file = targets[layer].emplace(target(keys[layer]));
      paths.push_back(file.path);
      written = file_type(shared->layers[layer], file);
    }
    offer(keys[layer], shared, source, layer, written);
  }
  if (paths.empty()) return;
  other_inputs.insert(other_inputs.end(), source->files.begin(), source->files.end());
  require_distinct(paths, other_inputs);
  watch("Writing " + paths.front(), [&](const Progress& progress) {
    write_rasters(*shared, *source, targets, memory(), writers, progress, observe);
  });
  mention_fill(*source);
}

void Invocation::mention_fill(const Source& image) const {
  if (image.met_fill())
    log.info("Untagged fill, such as a collar or a gap, was left out (-keepfill 1 keeps it)");
}

}  // namespace nephos
