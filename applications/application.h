// What an application declares. The `nephos` program, the OTB application, the QGIS dialog and the job step
// are all made from that.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace nephos {

class Invocation;

enum class Kind {
  kRaster,
  kRasters,
  kRasterOutput,
  kFile,
  kLayers,  // files of vectors or rasters
  kFileOutput,
  kFolderOutput,
  kText,
  kWords,
  kInteger,
  kNumber,
  kFlag,
  kChoice,
  kGroup  // a heading for the keys that start with its own and a dot
};

struct Parameter {
  Kind kind;
  std::string key, label, help;
  bool mandatory = false;
  std::vector<std::string> unless = {};  // keys that let a mandatory parameter be left out
  std::string default_value = {};        // as it would be typed; of a raster output, its pixel type
  std::string extension = {};            // of an output file whose name a job must make up
  std::vector<std::pair<std::string, std::string>> choices = {};  // each word, and what it means

  Parameter required(std::vector<std::string> unless_given = {}) const;
  Parameter with_default(const std::string& value) const;
  Parameter with_extension(const std::string& usual) const;
  // The first is the default.
  Parameter with_choices(const std::vector<std::pair<std::string, std::string>>& all) const;

  bool is_list() const { return kind == Kind::kRasters || kind == Kind::kLayers || kind == Kind::kWords; }
  // Refuses a word that is no number, flag or choice, as the kind demands.
  void check(const std::string& word) const;
};

// What those who run an application must know of it.
struct Traits {
  std::vector<std::string> gpu_inputs = {};  // the keys of the inputs on which a GPU can work
  bool shared_by_ranks = false;              // whether more MPI ranks make it faster
  bool refers_to_inputs = false;             // whether its output needs the inputs to stay
};

struct Application {
  std::string name, brief, details, limitations, see_also;
  std::string category;  // one of OTB's tags
  Traits traits;
  std::vector<Parameter> parameters;
  std::string example;  // the words after the name
  void (*run)(Invocation&);

  const Parameter* find(std::string_view key) const;
};

// The words given to each key. An empty word stands for an image in memory.
using Arguments = std::map<std::string, std::vector<std::string>>;

std::span<const Application> applications();
const Application& application_named(std::string_view name);

}  // namespace nephos
