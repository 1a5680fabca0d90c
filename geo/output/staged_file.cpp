#include "geo/output/staged_file.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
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

// Root could write any file, and is held to its mode all the same.
bool is_write_protected(const fs::path& file) {
  constexpr auto kWritable = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
  return (fs::status(file).permissions() & kWritable) == fs::perms::none || !posix::may_write(file);
}

// Files that describe one version of a dataset, and would falsify the next.
std::vector<fs::path> sidecars_of(const fs::path& file) {
  std::vector<fs::path> all;
  for (const char* suffix : {".aux.xml", ".ovr", ".msk", ".vat.dbf", "-wal", "-shm"})
    all.emplace_back(file.string() + suffix);
  const std::string own = lower_case(file.extension().string());
  std::vector<std::string> endings;
  if (own == ".shp") endings = {".qix", ".sbn", ".sbx", ".prj", ".cpg"};
  const std::array<std::string, 8> images{".tif", ".tiff", ".png", ".jpg", ".jpeg", ".jp2", ".bmp", ".ntf"};
  if (std::ranges::count(images, own) > 0) {
    endings = {own + "w", text(own.substr(0, 2), own.back(), "w")};  // world files
    // These could as well belong to another image of the same stem.
    const auto is_there = [&](const std::string& other) {
      return other != own && fs::exists(fs::path(file).replace_extension(other));
    };
    if (std::ranges::none_of(images, is_there)) endings.insert(endings.end(), {".wld", ".rpb", "_rpc.txt"});
  }
  for (std::string ending : endings) {
    all.push_back(file.parent_path() / (file.stem().string() + ending));
    std::ranges::transform(ending, ending.begin(),
                           [](char letter) { return std::toupper(letter, std::locale::classic()); });
    all.push_back(file.parent_path() / (file.stem().string() + ending));
  }
  return all;
}

}  // namespace

StagedFile::StagedFile(const fs::path& destination)
    : destination_(fs::weakly_canonical(fs::absolute(destination))),
      folder_(destination_.parent_path() / ".nephos-XXXXXX") {
  if (fs::exists(destination_) && !fs::is_regular_file(destination_)) {
    fail("Cannot write ", destination.string(), ": it is not a regular file");
  }
  if (fs::exists(destination_) && is_write_protected(destination_))
    fail("Cannot write ", destination.string(), ": it is write-protected");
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
  const std::vector<std::string> files = destinations();
  for (const std::string& file : files) {
    // A new sidecar is as private as the file that it describes.
    posix::copy_permissions(fs::exists(file) ? fs::path(file) : destination_,
                            folder_ / fs::path(file).filename());
  }
  std::error_code too_long;
  for (const fs::path& sidecar : sidecars_of(destination_)) fs::remove(sidecar, too_long);
  for (const std::string& file : files) fs::rename(folder_ / fs::path(file).filename(), file);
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
