#include "geo/output/replacing.h"

#include <array>

#include "geo/gdal_support.h"
#include "geo/posix.h"

namespace nephos {
namespace fs = std::filesystem;
namespace {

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

std::vector<std::string> layers_in(const std::string& database) {
  const GdalErrors quiet;
  constexpr std::array<const char*, 3> kDatabases{"GPKG", "SQLite", nullptr};
  const GDALDatasetUniquePtr dataset(
      GDALDataset::Open(database.c_str(), GDAL_OF_VECTOR | GDAL_OF_RASTER, kDatabases.data()));
  if (!dataset) return {};
  std::vector<std::string> names =
      first_column(*dataset, "SELECT table_name FROM gpkg_contents");  // with images
  for (OGRLayer* layer : dataset->GetLayers()) names.emplace_back(layer->GetName());
  return names;
}

void require_nothing_lost(const fs::path& old, const fs::path& replacement) {
  if (!fs::exists(old)) return;
  require_replaceable(old);
  require_no_other_layers(old, layers_in(replacement));
  // ConvexHulls makes these names up, so the user did not choose to replace them.
  const std::string stem = old.stem();
  if ((stem.ends_with("_lines") || stem.ends_with("_points")) && holds_hulls(replacement) &&
      !holds_hulls(old))
    fail("Some hulls would go to ", old.string(), ", which holds something else: choose another output name");
}

}  // namespace

void require_replaceable(const fs::path& file) {
  if (!fs::exists(file)) return;
  if (!fs::is_regular_file(file)) fail("Cannot write ", file.string(), ": it is not a regular file");
  // Root could write any file, and is held to its mode all the same.
  constexpr auto kWritable = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
  if ((fs::status(file).permissions() & kWritable) == fs::perms::none || !posix::may_write(file))
    fail("Cannot write ", file.string(), ": it is write-protected");
}

void require_no_other_layers(const std::string& file, const std::vector<std::string>& own) {
  for (const std::string& name : layers_in(file)) {
    if (name != "layer_styles" && name != "hulls_lines" && name != "hulls_points" &&
        std::ranges::count(own, name) == 0)
      fail("Writing ", file, " would destroy its layer '", name,
           "': choose another file, or delete this one first");
  }
}

bool holds_hulls(const fs::path& file) {
  const GdalErrors quiet;
  const GDALDatasetUniquePtr dataset(GDALDataset::Open(file.c_str(), GDAL_OF_VECTOR));
  OGRLayer* layer = dataset ? dataset->GetLayer(0) : nullptr;
  return layer && layer->FindFieldIndex("hull_area", true) >= 0 &&
         layer->FindFieldIndex("centroid_x", true) >= 0;
}

void replace_files(const fs::path& from, const fs::path& to, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    require_nothing_lost(to / name, from / name);
    // A new sidecar is as private as the file that it describes.
    const auto described = std::find_if(names.rbegin(), names.rend(), [&](fs::path other) {
      return fs::exists(to / other) && name.starts_with(other.replace_extension().string());
    });
    if (described != names.rend())
      posix::copy_permissions(to / (fs::exists(to / name) ? name : *described), from / name);
  }
  std::error_code too_long;
  for (const std::string& name : names) {
    for (const fs::path& sidecar : sidecars_of(to / name)) fs::remove(sidecar, too_long);
  }
  for (const std::string& name : names) {
    fs::create_directories((to / name).parent_path());
    fs::rename(from / name, to / name);
  }
}

}  // namespace nephos
