#include "geo/products/products.h"

#include <regex>
#include <set>

#include "geo/gdal_support.h"
#include "geo/place/placement.h"
#include "geo/products/abi.h"
#include "geo/products/landsat.h"
#include "geo/products/sentinel2.h"

namespace nephos {
namespace {

namespace fs = std::filesystem;

void add_plain_bands(const std::vector<BandFile>& files, Stack& stack) {
  for (const BandFile& file : files) {
    stack.add(open_raster(file.path));
    stack.entries.back().declared.info.name = file.band;
  }
}

struct Kind {
  std::regex
      band_file;  // its groups are the start of the scene's name, the band's name, and the rest of the first
  void (*add)(const std::vector<BandFile>&, Stack&);
  bool is_one_band_a_scene = false;  // if not, such a file alone is read as it is stored
};

// The first that matches a file's name counts.
const std::vector<Kind>& kinds() {
  constexpr auto kAnyCase = std::regex::icase;
  static const std::vector<Kind> table{
      {std::regex(R"((L[COTEM]\d\w+?)_(?:S[RT]_)?(B\d\d?(?:_VCID_\d)?)()\.TIF)", kAnyCase), add_landsat},
      {std::regex(R"((?:L2A_)?(T\w{5}_\d{8}T\d{6})_(B\d[\dA])()(?:_\d\dm)?\.jp2)"), add_sentinel2},
      {std::regex(R"((\w\w_ABI-L(?:1b-Rad|2-CMIP)\w+-M\d)(C\d\d)(_G\d\d_s\d+)\w*\.nc)"), add_abi, true},
      {std::regex(R"((|.*[^a-z])(B(?:and)?_?\d{1,3}A?)((?:[-_.].*)?)\.(?:tiff?|jp2|img))", kAnyCase),
       add_plain_bands},
  };
  return table;
}

struct Match {
  const Kind* kind;
  BandFile file;
};

std::optional<Match> match(const std::string& path) {
  const std::string name = fs::path(path).filename();
  if (name.size() > 255 || path.find('?') != std::string::npos) return std::nullopt;
  for (const Kind& kind : kinds()) {
    std::smatch parts;
    if (!std::regex_match(name, parts, kind.band_file)) continue;
    std::string scene = parts.str(1) + parts.str(3);
    scene.erase(scene.find_last_not_of("-_. ") + 1);
    return Match{
        &kind,
        {path, scene.empty() ? fs::absolute(path).parent_path().filename().string() : scene, parts[2]}};
  }
  return std::nullopt;
}

// Sentinel-2 has a folder for each resolution.
std::string key_of(const Match& found) {
  const fs::path folder = fs::path(found.file.path).parent_path();
  return text((found.kind->add == add_sentinel2 ? folder.parent_path() : folder).string(), "/",
              found.file.scene);
}

// Files such as site_B1.tif and site_B2.tif may as well be scenes of their own.
bool are_bands_of_one_place(const std::vector<std::string>& names) {
  std::optional<std::pair<Point, Point>> first;
  for (const std::string& name : names) {
    const GDALDatasetUniquePtr dataset = open_dataset(name, GDAL_OF_RASTER);
    if (dataset->GetRasterCount() != 1) return false;
    const Rect size{0, 0, dataset->GetRasterXSize(), dataset->GetRasterYSize()};
    const Placement placement(Georeference::of(*dataset), size, name);
    const Point from = placement.to_ground({0, 0}),
                to = placement.to_ground({double(size.cols), double(size.rows)});
    if (!first) first = {from, to};
    const auto apart = [](Point a, Point b) { return std::hypot(a.x - b.x, a.y - b.y); };
    if (apart(from, first->first) + apart(to, first->second) > apart(from, to) / 50) return false;
  }
  return true;
}

// In the order of their numbers. Of two files of one band the finer comes first, and only that is kept.
Product product_of(const std::vector<std::string>& names) {
  std::vector<BandFile> files;
  for (const std::string& name : names) files.push_back(match(name).value().file);
  std::ranges::sort(files, {}, [](const BandFile& file) {
    return std::tuple(std::atoi(&file.band[file.band.find_first_of("0123456789")]), file.band, file.path);
  });
  const auto same_band = [](const BandFile& a, const BandFile& b) { return a.band == b.band; };
  files.erase(std::unique(files.begin(), files.end(), same_band), files.end());
  Product product{{}, files.front().scene};
  match(names.front()).value().kind->add(files, product.stack);
  if (product.stack.entries.empty()) fail(names.front(), " is no band of a scene's stack: give it alone");
  return product;
}

std::optional<Product> product_among(const std::vector<std::string>& files, const std::string& container) {
  std::vector<std::string> candidates;
  const Kind* best = nullptr;  // a product's masks and previews are named like plain band files
  for (const std::string& file : files) {
    const auto found = match(file);
    if (!found || (best && found->kind > best)) continue;
    if (std::exchange(best, found->kind) != found->kind) candidates.clear();
    candidates.push_back(file);
  }
  const auto scenes = group_band_files(candidates);
  if (scenes.size() > 1) {
    fail(container, " holds ", scenes.size(), " scenes, such as those of ",
         fs::path(scenes[0][0]).filename().string(), " and ", fs::path(scenes[1][0]).filename().string(),
         ": give the files or the folder of one");
  }
  return scenes.empty() ? std::nullopt : std::optional(product_of(scenes.front()));
}

}  // namespace

std::vector<std::string> files_in(const std::string& path) {
  const GdalErrors quiet;
  const CPLString lower = CPLString(path).tolower();
  const bool tar = lower.endsWith(".tar") || lower.endsWith(".tar.gz") || lower.endsWith(".tgz");
  const char* prefix = path.starts_with("/vsizip/") || path.starts_with("/vsitar/") ? ""
                       : tar                                                        ? "/vsitar/"
                       : lower.endsWith(".zip")                                     ? "/vsizip/"
                                                                                    : "";
  if (VSIStatBufL status; !*prefix && (VSIStatL(path.c_str(), &status) != 0 || !VSI_ISDIR(status.st_mode)))
    return {};
  // GDAL would leave an index beside a compressed archive.
  CPLSetConfigOption("CPL_VSIL_GZIP_WRITE_PROPERTIES", "NO");
  std::string root = prefix + path;
  const CPLStringList names(VSIReadDirRecursive(root.c_str()));
  root.erase(root.find_last_not_of('/') + 1);
  std::vector<std::string> files;
  for (int i = 0; i < names.size(); ++i) {
    const fs::path file = text(root, "/", names[i]);
    // macOS adds a hidden twin to each file of an archive.
    if (file.has_filename() && !file.filename().string().starts_with('.')) files.push_back(file);
  }
  std::ranges::sort(files);
  return files;
}

std::vector<std::vector<std::string>> group_band_files(const std::vector<std::string>& names) {
  std::vector<std::vector<std::string>> groups, scenes;
  std::map<std::string, size_t> by_key;
  for (const std::string& name : names) {
    const auto found = match(name);
    const size_t group =
        found ? by_key.try_emplace(key_of(*found), groups.size()).first->second : groups.size();
    groups.resize(greater(groups.size(), group + 1));
    groups[group].push_back(name);
  }
  for (const std::vector<std::string>& group : groups) {
    const bool one =
        std::set(group.begin(), group.end()).size() > 1 &&
        (match(group.front()).value().kind->add != add_plain_bands || are_bands_of_one_place(group));
    if (one) scenes.push_back(group);
    for (size_t i = 0; !one && i < group.size(); ++i) scenes.push_back({group[i]});
  }
  return scenes;
}

std::optional<Product> open_product(const std::vector<std::string>& names) {
  const std::string& name = names.front();
  if (const auto found = match(name); names.size() > 1 || (found && found->kind->is_one_band_a_scene)) {
    Product product = product_of(names);
    if (names.size() == 1) product.stem = fs::path(name).stem();
    return product;
  }

  static const std::regex metadata_file(R"((.*)_MTL\.(?:txt|xml|json)|MTD_MSIL(?:1C|2A)\.xml)",
                                        std::regex::icase);
  const std::string file = fs::path(name).filename();
  std::smatch parts;
  const bool is_metadata = file.size() <= 255 && std::regex_match(file, parts, metadata_file),
             is_mtl = is_metadata && parts[1].matched;
  const std::string container = is_metadata ? CPLGetDirname(name.c_str()) : name;
  std::vector<std::string> files = files_in(container);
  std::erase_if(files, [&](const fs::path& each) {
    return is_mtl && (each.parent_path() != container || !each.filename().string().starts_with(parts.str(1)));
  });
  std::optional<Product> product = product_among(files, name);
  if (!product && is_metadata) fail("There are no band files beside ", name);
  if (!product) return std::nullopt;
  product->stack.files.insert(product->stack.files.begin(), name);
  if (!is_mtl) {
    const fs::path whole = fs::absolute(container + "/").lexically_normal().parent_path();
    product->stem = std::regex_replace(whole.filename().string(),
                                       std::regex(R"((\.(SAFE|zip|tar|gz|tgz))+$)", std::regex::icase), "");
  }
  return product;
}

}  // namespace nephos
