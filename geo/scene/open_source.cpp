#include "geo/scene/open_source.h"

#include "geo/extended_name.h"
#include "geo/gdal_support.h"
#include "geo/modis/granule.h"
#include "geo/output/staged_file.h"
#include "geo/products/abi.h"
#include "geo/products/netcdf.h"
#include "geo/scene/gdal_source.h"
#include "geo/scene/times.h"

namespace nephos {
namespace {

namespace fs = std::filesystem;

// What a name stands for: a product, a granule's file, or else a plain raster.
struct Found {
  std::optional<Product> product;
  std::string granule;
  GDALDatasetUniquePtr dataset;
};

// The only image in a zip or tar archive stands for it.
std::string unpacked(const std::string& path) {
  const GdalErrors quiet;
  std::error_code no_file;
  std::vector<std::string> images =
      fs::is_regular_file(path, no_file) ? files_in(path) : std::vector<std::string>();
  std::erase_if(images, [](const std::string& file) {
    return file.ends_with(".ovr") || file.ends_with(".msk") ||
           !GDALIdentifyDriverEx(file.c_str(), GDAL_OF_RASTER, nullptr, nullptr);
  });
  return images.size() == 1 ? images.front() : path;
}

Found in_container(GDALDataset& container, const std::string& path) {
  if (modis::Granule::is_in(path)) return {{}, path, {}};
  std::optional<Stack> stack;
  if (const auto band = abi_band_in(path)) {
    add_abi({*band}, stack.emplace());
  } else if (is_of_driver(container, {"netCDF"})) {
    stack = stack_of_variables(container);
    if (stack && stack->entries.front().dataset == stack->entries.back().dataset)
      return {{}, "", open_raster(stack->entries.front().dataset->GetDescription())};
  }
  if (stack) return {Product{*stack, fs::path(path).stem()}, "", {}};
  std::string choices;
  for (const std::string& name : subdatasets_of(container)) choices += " " + name;
  fail(path, " has no bands", choices.empty() ? "" : " of its own: name one of its subdatasets:", choices);
}

Found find(const std::vector<std::string>& paths, const std::map<std::string, std::string>& options) {
  const std::string& path = paths.front();
  for (const auto& [key, value] : options) {
    if (key != "bands" && key != "sdataidx")
      fail("The option '", key, "' of ", path, " is not supported: only bands and sdataidx are");
  }
  const bool whole = !options.contains("sdataidx");
  if (auto product = whole ? open_product(paths) : std::nullopt) return {product, "", {}};
  GDALDatasetUniquePtr dataset = open_raster(unpacked(path));
  if (!whole) {
    const std::vector<std::string> names = subdatasets_of(*dataset);
    const size_t index = parse_number<size_t>(options.at("sdataidx")).value_or(SIZE_MAX);
    if (index >= names.size())
      fail(path, " has no subdataset ", options.at("sdataidx"), " (they count from 0)");
    dataset = open_raster(names[index]);
  }
  if (dataset->GetRasterCount() == 0) return in_container(*dataset, path);
  // A granule's own reader also has its uncertainties, and places it better.
  const std::vector<std::string> files = files_of(*dataset);
  if (dataset->GetRasterCount() == 2 && is_of_driver(*dataset, {"HDF4Image", "netCDF"}) &&
      Declared::of(*dataset->GetRasterBand(1)).resolve_flags && !files.empty() &&
      modis::Granule::is_in(files.front(), 250))
    return {{}, files.front(), {}};
  return {{}, "", std::move(dataset)};
}

std::vector<int> chosen_bands(const ExtendedName& name, int count) {
  const std::string list = name.options.contains("bands") ? name.options.at("bands") : "1:";
  std::vector<int> bands = parse_band_list(list, count);
  if (bands.empty()) fail("bands=", list, " does not fit the ", count, " bands of ", name.path);
  return bands;
}

std::shared_ptr<Source> source_of(const Product& product, const std::string& name,
                                  const std::string& changed) {
  auto source =
      gdal_source(name, open_dataset(product.stack.xml(product.stack.finest()), GDAL_OF_RASTER), changed);
  source->files = product.stack.files, source->stem = product.stem;
  return source;
}

std::shared_ptr<Source> open(std::vector<std::string> names, bool codes) {
  const ExtendedName name(names.front());
  names.front() = name.path;
  Found found = find(names, name.options);
  std::shared_ptr<Source> source;
  if (found.product) {
    source = source_of(*found.product, names.size() > 1 ? found.product->stem : name.path,
                       "the whole product, in physical values,");
  } else if (!found.granule.empty()) {
    source = std::make_shared<modis::Granule>(found.granule);
  } else if (!codes && is_paletted_picture(*found.dataset->GetRasterBand(1))) {
    Product picture{{}, fs::path(name.path).stem()};
    picture.stack.add(std::move(found.dataset));
    source = source_of(picture, name.path, "the colours of the palette");
  } else {
    source = gdal_source(name.path, std::move(found.dataset));
  }
  if (source->time.empty() && (found.product || !found.granule.empty())) source->time = time_in(source->stem);
  source->validity.keep_fill = codes;
  source->select_bands(chosen_bands(name, source->band_count()));
  return source;
}

// A VRT is read from other folders too.
std::string absolute(const std::string& name) {
  std::error_code no_file;
  if (!fs::exists(name, no_file)) return name;
  const fs::path whole = fs::absolute(name);
  return fs::weakly_canonical(whole.parent_path()) / whole.filename();
}

// GDAL's name of a subdataset holds that of its file.
GDALDatasetUniquePtr with_absolute_name(GDALDatasetUniquePtr dataset) {
  std::string name = dataset->GetDescription();
  const std::vector<std::string> files = files_of(*dataset);
  const size_t at = files.empty() ? std::string::npos : name.find(files.front());
  if (at == std::string::npos || absolute(files.front()) == files.front()) return dataset;
  return open_raster(name.replace(at, files.front().size(), absolute(files.front())));
}

Stack stack_of(std::vector<std::string> names) {
  const ExtendedName name(names.front());
  names.front() = name.path;
  std::ranges::transform(names, names.begin(), absolute);
  Found found = find(names, name.options);
  Stack stack = found.product ? found.product->stack : Stack();
  if (found.dataset) stack.add(with_absolute_name(std::move(found.dataset)));
  if (stack.entries.empty() || stack.entries.front().declared.resolve_flags)
    fail(name.path, " holds MODIS counts, whose flags a VRT cannot read: convert it with ImportMODIS first");
  const std::vector<Stack::Entry> all = std::exchange(stack.entries, {});
  for (const int band : chosen_bands(name, int(all.size()))) {
    std::string& band_name = stack.entries.emplace_back(all[band - 1]).declared.info.name;
    if (band_name.empty())
      band_name = text(fs::path(name.path).stem().string(), all.size() > 1 ? text("_", band) : "");
  }
  const std::string time = found.product ? time_in(found.product->stem)
                                         : time_of(*all.front().dataset, fs::path(name.path).stem());
  if (!time.empty()) stack.processing[kTime] = time;
  return stack;
}

}  // namespace

std::shared_ptr<Source> open_source(const std::vector<std::string>& names) { return open(names, false); }

std::shared_ptr<Source> open_codes(const std::string& name) { return open({name}, true); }

std::vector<std::string> write_stack(const std::vector<std::string>& names, const std::string& path,
                                     const StackOptions& options) {
  if (lower_case(fs::path(path).extension().string()) != ".vrt")
    fail("A stack is a VRT, so ", path, " must end in .vrt");
  // Band files are calibrated as the product that they are part of, but stay in the order given.
  std::map<std::string, std::vector<Stack::Entry>> by_name;
  Stack whole;
  for (const std::vector<std::string>& scene : group_band_files(names)) {
    Stack part = stack_of(scene);
    for (const std::string& name : scene) {
      const auto is_its = [&](const Stack::Entry& entry) {
        return scene.size() == 1 || files_of(*entry.dataset).front() == absolute(name);
      };
      by_name[name].clear();
      std::ranges::copy_if(part.entries, std::back_inserter(by_name[name]), is_its);
      if (by_name[name].empty()) by_name[name] = stack_of({name}).entries;  // such as a panchromatic band
    }
    std::ranges::move(part.files, std::back_inserter(whole.files));
    whole.processing.merge(part.processing);
  }
  for (const std::string& name : names) std::ranges::copy(by_name[name], std::back_inserter(whole.entries));
  if (!options.band_names.empty() && options.band_names.size() != whole.entries.size())
    fail("There are ", options.band_names.size(), " names for ", whole.entries.size(), " bands");
  std::vector<std::string> band_names;
  for (Stack::Entry& entry : whole.entries) {
    if (!options.band_names.empty()) entry.declared.info.name = options.band_names[band_names.size()];
    band_names.push_back(entry.declared.info.name);
  }
  require_distinct({path}, whole.files);
  const StagedFile file(path);
  file.write(whole.xml(Stack{by_name[names.front()], {}, {}}.finest(), options.resampling,
                       fs::weakly_canonical(fs::absolute(path)).parent_path()));
  file.commit();
  return band_names;
}

}  // namespace nephos
