// The rules by which a finished output takes the place of an earlier one, and of nothing else.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace nephos {

// Refuses what is write-protected, or no regular file.
void require_replaceable(const std::filesystem::path& file);
// An output replaces its whole file. So a GeoPackage or SQLite file may hold only the `own` layers, hulls
// that are lines or points, and styles.
void require_no_other_layers(const std::string& file, const std::vector<std::string>& own);
bool holds_hulls(const std::filesystem::path& file);

// Moves the named files in that order from one folder to another, with the permissions of those that they
// replace, whose sidecars go. If that would lose anything else, nothing is moved.
void replace_files(const std::filesystem::path& from, const std::filesystem::path& to,
                   const std::vector<std::string>& names);

}  // namespace nephos
