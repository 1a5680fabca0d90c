#include "geo/output/staged_file.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <set>

#include "core/text.h"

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
  if (fs::exists(destination_) && !fs::is_regular_file(destination_)) {
    fail("Cannot write ", destination.string(), ": it is not a regular file");
  }
  if (!mkdtemp(folder_.data())) fail("Cannot write ", destination.string(), ": ", std::strerror(errno));
  janitor_.emplace(folder_);
  path_ = folder_ / destination_.filename();
  scratch_path_ = folder_ + "/.scratch";
  replace_entry(nullptr, this);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction current {};
    sigaction(signal, nullptr, &current);
    if (current.sa_handler == SIG_DFL)
      std::signal(signal, clean_up_and_die);  // a host program's own handler stays
  }
}

StagedFile::~StagedFile() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
  replace_entry(this, nullptr);
}

void StagedFile::clean_up_and_die(int signal) {
  for (const StagedFile* file : staged_files) {
    if (!file) continue;
    unlink(file->path_.c_str());
    unlink(file->scratch_path_.c_str());
    rmdir(file->folder_.c_str());
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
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
  for (const char* suffix : {".aux.xml", ".ovr", ".msk", ".vat.dbf", "-wal", "-shm"})
    fs::remove(destination_.string() + suffix);
  for (const char* extension : {".qix", ".sbn", ".sbx", ".prj"}) {
    if (destination_.extension() == ".shp") fs::remove(fs::path(destination_).replace_extension(extension));
  }
  for (const std::string& file : destinations()) fs::rename(folder_ / fs::path(file).filename(), file);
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
