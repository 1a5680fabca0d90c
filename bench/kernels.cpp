// Times the back ends without files: bench_kernels [--benchmark_filter=...] SCENE MODEL...
// `check` compares every label of the first model, if it is a single network, with double precision, which
// takes minutes.
#include <benchmark/benchmark.h>

#include <filesystem>
#include <functional>
#include <iostream>
#include <numeric>

#include "bench/brute_force.h"
#include "core/cpu_backend.h"
#include "core/parallel.h"
#include "core/text.h"
#include "geo/scene/open_source.h"
#include "gpu/backend.h"
#include "pipeline/model_file.h"

namespace nephos::bench {
namespace {

// About the size in which the applications work.
std::vector<Rect> strips_of(const Block& scene) { return scene.rect.tiles(scene.rect.cols, 1024); }

template <class Run>
void add(const std::string& name, Run run) {
  benchmark::RegisterBenchmark(name.c_str(), run)->Unit(benchmark::kMillisecond)->UseRealTime();
}

void per_pixel(benchmark::State& state, size_t pixels) {
  state.counters["per_pixel"] = {double(pixels),
                                 benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
}

void report(benchmark::State& state, const gpu::KernelTimes& times) {
  state.counters["texture_ms"] = {times.texture_ms, benchmark::Counter::kAvgIterations};
  state.counters["network_ms"] = {times.network_ms, benchmark::Counter::kAvgIterations};
}

void time_gpu_texture(benchmark::State& state, const Block& scene, const Recipe& recipe) {
  gpu::KernelTimes times;
  const auto extractor = gpu::make_extractor(recipe, {.times = &times});
  std::vector<float> features(strips_of(scene).front().area() * recipe.features.size());
  extractor->extract(scene, Grid::of(strips_of(scene).front()), features.data());
  times = {};
  for ([[maybe_unused]] auto iteration : state) {
    for (const Rect& strip : strips_of(scene)) extractor->extract(scene, Grid::of(strip), features.data());
  }
  report(state, times);
}

void time_classifier(benchmark::State& state, Classifier& classifier, const Block& scene,
                     const std::vector<Rect>& parts, bool confidence, gpu::KernelTimes* times = nullptr) {
  std::vector<uint16_t> labels(parts.front().area());
  std::vector<float> shares(labels.size());
  const Classification out{labels.data(), confidence ? shares.data() : nullptr};
  if (times) classifier.classify(scene, parts.front(), out), *times = {};
  for ([[maybe_unused]] auto iteration : state) {
    for (const Rect& part : parts) classifier.classify(scene, part, out);
  }
  per_pixel(state, std::transform_reduce(parts.begin(), parts.end(), size_t{0}, std::plus(),
                                         std::mem_fn(&Rect::area)));
  if (times) report(state, *times);
}

// Four pieces along the diagonal, enough for every thread.
std::vector<Rect> cpu_sample(const Block& scene) {
  const int cols = lesser(scene.rect.cols, 512), rows = lesser(scene.rect.rows, 64 * cpu::thread_count());
  std::vector<Rect> parts;
  for (const int eighth : {1, 3, 5, 7})
    parts.push_back(
        {(scene.rect.cols - cols) * eighth / 8, (scene.rect.rows - rows) * eighth / 8, cols, rows});
  return parts;
}

// Counts the labels, of every pixel and back end, that differ from those of double precision alone.
void check(benchmark::State& state, const Block& scene, const Model& model) {
  const Network network(model);
  std::map<std::string, std::unique_ptr<Classifier>> classifiers;
  classifiers["cpu"] = cpu::make_classifier(model);
  if (gpu::availability().devices > 0) classifiers["gpu"] = gpu::make_classifier(model);
  for ([[maybe_unused]] auto iteration : state) {
    for (const Rect& strip : strips_of(scene)) {
      const size_t area = strip.area();
      std::vector<float> features(area * model.dimensions()), exact_confidence(area), confidence(area);
      std::vector<uint16_t> exact(area), labels(area);
      cpu::make_extractor(model.recipe)->extract(scene, Grid::of(strip), features.data());
      parallel_for(strip.rows, [&](size_t row) {
        std::vector<float> query(model.dimensions());
        for (size_t pixel = row * strip.cols; pixel < (row + 1) * strip.cols; ++pixel) {
          for (size_t d = 0; d < query.size(); ++d) query[d] = features[d * area + pixel];
          network.classify_exactly(model.pnn().projection.apply(query, model.dimensions()),
                                   {{exact.data(), exact_confidence.data()}}, pixel, area);
        }
      });
      for (const auto& [name, classifier] : classifiers) {
        for (float* wanted : {static_cast<float*>(nullptr), confidence.data()}) {
          classifier->classify(scene, strip, {labels.data(), wanted});
          state.counters[name + "_wrong"] += std::inner_product(exact.begin(), exact.end(), labels.begin(),
                                                                0.0, std::plus(), std::not_equal_to());
        }
        double& error = state.counters[name + "_confidence_error"].value;
        for (size_t i = 0; i < area; ++i)
          error = std::fmax(error, std::abs(confidence[i] - exact_confidence[i]));
      }
      state.counters["pixels"] += double(area);
    }
  }
}

void add_model(const Block& scene, const std::string& name, const Model& model) {
  for (const bool confidence : {false, true}) {
    const std::string variant = name + (confidence ? "/confidence" : "/labels");
    if (model.committee()) {
      add("cpu/" + variant, [=, &scene](benchmark::State& state) {
        time_classifier(state, *cpu::make_predictor(model, {}, size_t{96} << 20), scene, strips_of(scene),
                        confidence);
      });
    }
    for (const bool prune : model.committee() ? std::vector<bool>() : std::vector{true, false}) {
      add((prune ? "cpu/" : "cpu_unpruned/") + variant, [=, &scene](benchmark::State& state) {
        time_classifier(state, *cpu::make_classifier(model, {}, prune), scene, cpu_sample(scene), confidence);
      });
    }
    if (gpu::availability().devices == 0) continue;
    add("gpu/" + variant, [=, &scene](benchmark::State& state) {
      gpu::KernelTimes times;
      time_classifier(state, *gpu::make_predictor(model, {}, {.times = &times}), scene, strips_of(scene),
                      confidence, &times);
    });
  }
}

void add_gpu_extras(const Block& scene, [[maybe_unused]] const Model& model) {
  for (const auto& [radius, levels] : {std::pair(10, 32), {2, 8}, {31, 64}, {127, 32}, {10, 256}}) {
    const Recipe recipe{parse_features(default_feature_names(), {{1}, {{radius, radius}}, {{{1, 0}, false}}}),
                        levels,
                        {{1, {0, 256}}}};
    add(text("gpu_texture/r", radius, "/", levels),
        [=, &scene](benchmark::State& state) { time_gpu_texture(state, scene, recipe); });
  }
  for (const int radius : {10, 127}) {
    const Recipe recipe{parse_features({text("glrl:1,0:r", radius)}), 32, {{1, {0, 256}}}};
    add(text("gpu_texture/glrl/r", radius),
        [=, &scene](benchmark::State& state) { time_gpu_texture(state, scene, recipe); });
  }
#ifdef NEPHOS_BRUTE_FORCE
  add("gpu_brute_force", [=, &scene](benchmark::State& state) {
    std::vector<float> features(scene.rect.area() * model.dimensions());
    std::vector<uint16_t> labels;
    gpu::make_extractor(model.recipe)->extract(scene, Grid::of(scene.rect), features.data());
    brute_force(Network(model), features, labels);
    gpu::KernelTimes times;
    for ([[maybe_unused]] auto iteration : state)
      times.network_ms += brute_force(Network(model), features, labels);
    report(state, times);
  });
#endif
}

void run(std::span<char*> arguments) {
  if (arguments.size() < 2) fail("Usage: bench_kernels [--benchmark_filter=REGEX] SCENE MODEL...");
  const auto source = open_source(arguments[0]);
  std::vector<int> bands(source->band_count());
  std::iota(bands.begin(), bands.end(), 1);
  Block scene;
  source->read(source->bounds, bands, scene);
  for (const std::filesystem::path path : arguments.subspan(1))
    add_model(scene, path.stem(), read_model(path));
  const Model first = read_model(arguments[1]);
  if (!first.committee()) {
    if (gpu::availability().devices > 0) add_gpu_extras(scene, first);
    benchmark::RegisterBenchmark("check", [&](benchmark::State& state) { check(state, scene, first); })
        ->Iterations(1)
        ->Unit(benchmark::kSecond);
  }
  benchmark::AddCustomContext("cpu", cpu::description());
  benchmark::RunSpecifiedBenchmarks();
}

}  // namespace
}  // namespace nephos::bench

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  nephos::bench::run({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
