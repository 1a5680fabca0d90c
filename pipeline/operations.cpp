#include "pipeline/operations.h"

#include <algorithm>
#include <numeric>

#include "core/cpu_backend.h"
#include "core/majority.h"
#include "core/text.h"
#include "gpu/backend.h"
#include "pipeline/ranges.h"
#include "pipeline/ranks/class_split.h"

namespace nephos {
namespace {

std::map<std::string, std::string> feature_metadata(const Model& model) {
  std::map<std::string, std::string> items;
  if (!model.committee()) items = level_metadata(model.recipe);
  std::string& features = items["NEPHOS_FEATURES"];
  for (const std::string& name : model.feature_names()) features += text(features.empty() ? "" : " ", name);
  return items;
}

// Without engines. A single network keeps each band's levels twice, by rows and by columns. A committee works
// in pieces, which overlap by its reach: larger ones gain nothing, and much smaller ones would be mostly
// overlap.
Operation operation_of(const Model& model, int step, std::vector<Layer> layers, const Resources& resources) {
  Operation operation{model.bands(), model.reach(), step, std::move(layers), {}};
  if (model.committee()) {
    operation.own_memory = std::clamp(resources.memory * 3 / 8, size_t{24} << 20, size_t{128} << 20);
  } else {
    operation.own_bytes_per_pixel = 2 * sizeof(Level) * operation.bands.size();
  }
  return operation;
}

std::unique_ptr<NetworkClassifier> classifier_of_share(const Model& share, double pixels,
                                                       Resources resources) {
  std::unique_ptr<NetworkClassifier> made;
  const bool idle = share.classes.empty();
  if (idle) resources.device = Device::kCpu;
  on_device(
      resources, pixels * cpu_cost(share), [&] { made = idle ? nullptr : cpu::make_classifier(share); },
      [&](const std::vector<int>& devices) {
        made = gpu::make_classifier(share, {}, {.device = devices.front()});
        return std::vector{devices.front()};
      });
  return made;
}

Engine engine_of(std::shared_ptr<Extractor> extractor) {
  return [extractor = std::move(extractor)](const Block& block, const Grid& grid,
                                            std::span<const LayerPixels> layers) {
    extractor->extract(block, grid, layers[0].values.data());
  };
}

Engine engine_of(std::shared_ptr<Classifier> classifier) {
  return [classifier = std::move(classifier)](const Block& block, const Grid& grid,
                                              std::span<const LayerPixels> layers) {
    const std::span<uint16_t> codes = layers[kClassesLayer].codes;
    std::vector<uint16_t> unwanted(codes.empty() ? grid.size() : 0);
    classifier->classify(block, grid.extent(),
                         {codes.empty() ? unwanted.data() : codes.data(),
                          layers[kConfidenceLayer].values.data(), layers[kProbabilitiesLayer].values.data()});
  };
}

// Classifies a margin too, so that the filter does not depend on the blocks.
Engine with_majority(Engine classify, const MapOptions& options, const std::vector<Layer>& layers) {
  if (options.majority == 0) return classify;
  return [=, buffers = std::vector<LayerBuffer>(layers.size())](const Block& block, const Grid& grid,
                                                                std::span<const LayerPixels> out) mutable {
    const Rect rect = grid.extent(),
               wider = rect.padded({options.majority, options.majority}).cropped(block.rect);
    std::vector<LayerPixels> unfiltered(out.size());
    for (size_t i = 0; i < out.size(); ++i) {
      if (!out[i].bytes().empty()) unfiltered[i] = buffers[i].reserve(layers[i], wider.area());
    }
    classify(block, Grid::of(wider), unfiltered);
    if (!out[kClassesLayer].codes.empty()) {
      majority_filter(unfiltered[kClassesLayer].codes.data(), wider, options.majority,
                      uint16_t(layers[kClassesLayer].nodata), rect, out[kClassesLayer].codes.data());
    }
    for (const size_t i : {kConfidenceLayer, kProbabilitiesLayer}) {
      for (size_t row = 0; row < out[i].values.size() / rect.cols; ++row) {
        const float* from = &unfiltered[i].values[row / rect.rows * wider.area()];
        std::copy_n(from + wider.index(rect.x, rect.y + int(row % rect.rows)), rect.cols,
                    &out[i].values[row * rect.cols]);
      }
    }
  };
}

}  // namespace

Operation copy_operation(const Source& source) {
  Layer layer{{}, {}, NAN, source.processing};
  for (const BandInfo& band : source.bands)
    layer.band_names.push_back(band.name), layer.band_units.push_back(band.unit);
  std::vector<int> bands(layer.band_names.size());
  std::iota(bands.begin(), bands.end(), 1);
  const auto copy = [](const Block& block, const Grid& /*grid*/, std::span<const LayerPixels> layers) {
    float* to = layers[0].values.data();
    for (const auto& [number, band] : block.bands)
      to = std::ranges::copy(std::get<std::vector<float>>(band.stored), to).out;
  };
  return {bands, {}, 1, {layer}, {copy}};
}

Operation texture_operation(const Recipe& recipe, int step, const Source& source,
                            const Resources& resources) {
  return texture_operation(Model{{}, recipe, {}, {}}, step, source, resources);
}

Operation texture_operation(const Model& model, int step, const Source& source, const Resources& resources) {
  Layer features{model.feature_names(), {}, NAN, feature_metadata(model)};
  features.metadata["NEPHOS_STEP"] = text(step);
  Operation operation = operation_of(model, step, {features}, resources);
  const auto samples = double(operation.grid(source.bounds).size());
  if (samples == 0) fail("-step ", step, " leaves no pixel of ", source.name);

  // No GPU helps while the CPU keeps up with the disk, at about 3 ns a value.
  const double writing = 3e-9 * model.dimensions() * cpu::thread_count();
  const double cost = model.committee() ? step * step * cpu_cost(model) / 3 : cpu_cost(model.recipe, step);
  operation.engines =
      make_engines(resources, samples * (cost - writing),
                   {[&] { return engine_of(cpu::make_extractor(model, operation.own_memory)); },
                    [&](int index) { return engine_of(gpu::make_extractor(model, {.device = index})); }});
  return operation;
}

Operation classify_operation(const Model& model, MapOptions options, double pixels,
                             const Resources& resources) {
  Layer classes{{"class"}, {}, double(model.nodata_code()), feature_metadata(model)}, probabilities;
  for (const MapClass& each : model.classes) {
    classes.legend.push_back({each.code, each.name, each.colour});
    probabilities.band_names.push_back(each.name);
  }
  if (options.rejection.active()) {
    int code = model.classes.back().code + 1;
    code += code == model.nodata_code();
    if (code > kMaxClassCode) fail("No code is left above the model's for the unknown class");
    options.rejection.code = code;
    classes.legend.push_back({code, "Unknown", {0, 0, 0}});
  }
  const std::vector<Layer> layers{classes, {{"confidence"}, {}, NAN, {}}, probabilities};
  const auto engine = [&](std::unique_ptr<Classifier> classifier) {
    return with_majority(engine_of(std::move(classifier)), options, layers);
  };
  Operation operation = operation_of(model, 1, layers, resources);
  operation.reach.x += options.majority, operation.reach.y += options.majority;
  operation.all_ranks_together = options.split_classes && resources.team.size > 1 && !model.committee();
  if (options.split_classes && resources.team.size > 1 && model.committee())
    resources.log.info("The ranks share out rows: a committee has too few patterns to split by classes");
  if (operation.all_ranks_together) {
    operation.engines = {
        engine(make_class_split(model, options.rejection, resources.team, [&](const Model& share) {
          return classifier_of_share(share, pixels, resources);
        }))};
    return operation;
  }
  operation.engines = make_engines(
      resources, pixels * cpu_cost(model),
      {[&] { return engine(cpu::make_predictor(model, options.rejection, operation.own_memory)); },
       [&](int index) { return engine(gpu::make_predictor(model, options.rejection, {.device = index})); }});
  return operation;
}

}  // namespace nephos
