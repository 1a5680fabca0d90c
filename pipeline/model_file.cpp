#include "pipeline/model_file.h"

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "core/text.h"

namespace nephos {

Model read_model(const std::string& path, const Team& team) {
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(path, error);
  if (error) fail("Cannot open the model ", path, ": ", error.message());
  if (size > kMaxModelBytes)
    fail("Cannot use the model ", path, ": it is larger than ", kMaxModelBytes >> 20, " MiB");
  std::string json(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(json.data(), std::ssize(json)))
    fail("Cannot open the model ", path, ": ", std::strerror(errno));
  team.require_same(json, path);
  try {
    return model_from_json(json);
  } catch (const std::runtime_error& cause) {
    fail("Cannot use the model ", path, ", which is damaged or not a model: ", cause.what());
  }
}

}  // namespace nephos
