#include "geo/output/staged_file.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <set>

#include "core/text.h"
#include "geo/output/replacing.h"

namespace nephos {
namespace fs = std::filesystem;
namespace {

// Lock-free, because a signal handler reads it.
std::array<std::atomic<const StagedFile*>, 64> staged_files;

void replace_entry(const StagedFile* old_value, const StagedFile* new_value) {
  for (auto& entry : staged_files) {
    if (const StagedFile* expected = old_value; entry.compare_exchange_strong(expected, new_value)) return;
  }
}

}  // namespace

StagedFile::StagedFile(const fs::path& destination)
    : destination_(fs::weakly_canonical(fs::absolute(destination))),
      folder_(destination_.parent_path() / ".nephos-XXXXXX") {
  require_replaceable(destination_);
  if (!posix::make_private_folder(folder_))
    fail("Cannot write ", destination.string(), ": ", std::strerror(errno));
  cleanup_.emplace(folder_);
  path_ = folder_ / destination_.filename();
  scratch_path_ = folder_ + "/.scratch";
  replace_entry(nullptr, this);
}

StagedFile::~StagedFile() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
  replace_entry(this, nullptr);
}

void StagedFile::abandon_all() {
  for (const StagedFile* file : staged_files) {
    if (!file) continue;
    for (const std::string* path : {&file->path_, &file->scratch_path_, &file->folder_})
      posix::remove(path->c_str());
  }
}

void StagedFile::write(std::string_view contents) const {
  std::ofstream file(path_, std::ios::binary);
  file << contents;
  file.close();
  if (!file) fail("Cannot write ", destination_.string(), ": ", std::strerror(errno));
}

std::vector<std::string> StagedFile::destinations() const {
  std::vector<std::string> all;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    const fs::path& file = entry.path();
    if (file != path_ && !file.string().starts_with(scratch_path_))
      all.push_back(destination_.parent_path() / file.filename());
  }
  all.push_back(destination_);  // last: whoever sees it finds its sidecars too
  return all;
}

void StagedFile::commit() const {
  std::vector<std::string> names;
  for (const fs::path file : destinations()) names.push_back(file.filename());
  replace_files(folder_, destination_.parent_path(), names);
}

void commit_together(const std::vector<const StagedFile*>& files, const std::vector<std::string>& inputs) {
  std::vector<std::string> outputs;
  for (const StagedFile* file : files) std::ranges::copy(file->destinations(), std::back_inserter(outputs));
  require_distinct(outputs, inputs);
  for (const StagedFile* file : files) file->commit();
}

void require_distinct(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs) {
  const auto resolved = [](const std::string& name) {
    std::error_code ignored;  // such as for a name that only GDAL understands
    return fs::weakly_canonical(fs::absolute(name, ignored), ignored);
  };
  std::set<fs::path> read, written;
  for (const std::string& input : inputs) read.insert(resolved(input));
  for (const std::string& output : outputs) {
    if (read.contains(resolved(output))) fail("The output ", output, " would overwrite an input");
    if (!written.insert(resolved(output)).second) fail("Two outputs would both be written to ", output);
  }
}

}  // namespace nephos
