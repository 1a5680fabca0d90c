// Outputs appear whole or not at all.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "geo/posix.h"

namespace nephos {

// A file that is written, with its sidecars, in a hidden folder beside its destination. The folder goes when
// this object does, or when the process ends in any other way.
class StagedFile {
 public:
  explicit StagedFile(const std::filesystem::path& destination);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  const std::string& path() const { return path_; }
  // A place for an intermediate file, which commit() leaves behind.
  const std::string& scratch_path() const { return scratch_path_; }

  void write(std::string_view contents) const;
  // Where the file and its sidecars will go, once they are written.
  std::vector<std::string> destinations() const;
  // Replaces the destination and the sidecars of whatever was there.
  void commit() const;

  // Removes what is staged in this process. A program may call this in a signal handler.
  static void abandon_all();

 private:
  std::filesystem::path destination_;
  std::string folder_, path_, scratch_path_;
  std::optional<posix::CleanupProcess> cleanup_;
};

// Commits them all, unless one of their files is an input or comes twice.
void commit_together(const std::vector<const StagedFile*>& files, const std::vector<std::string>& inputs);

// Refuses an output that is also an input, or that is named twice.
void require_distinct(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs);

}  // namespace nephos
