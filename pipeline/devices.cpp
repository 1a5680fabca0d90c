#include "pipeline/devices.h"

#include <algorithm>
#include <cmath>

#include "core/cpu_backend.h"
#include "core/text.h"
#include "core/texture/plan.h"
#include "gpu/backend.h"

namespace nephos {
namespace {

constexpr double kGpuStartSeconds = 0.45;  // the driver and a context
constexpr double kCoresPerGpu = 200;

// One line, however many ranks there are.
void log_choice(const std::string& own, const Team& team, const Log& log) {
  std::map<std::string, int> ranks;
  for (Message& message : team.gather(Message::of(own))) ++ranks[message.take<std::string>()];
  std::string line;
  for (const auto& [choice, count] : ranks)
    line += text(line.empty() ? "" : "; ",
                 team.size == 1 ? "" : text(count, count == 1 ? " rank on " : " ranks on "), choice);
  log.info("Device: " + line);
}

}  // namespace

// Fitted to ./run bench devices.
double cpu_cost(const Recipe& recipe, int step) {
  double nanoseconds = double(recipe.features.size());
  for (const FeatureGroup& group : Plan(recipe).groups) {
    for (const PairWindow& window : group.directions) {
      nanoseconds += 6 * step * step + 3 * double(group.outputs.size());
      if (group.of_runs) nanoseconds += step * (30 * step + 0.1 * (recipe.levels + window.anchors.cols));
      for (const HistogramSums& sums : group.histograms) {
        const double bins = bin_count(sums.histogram, recipe.levels), rows = window.anchors.rows;
        // Sixteen rows of windows slide together, and more bins mean more of them to revisit, further from
        // the cache.
        const double sliding =
            step * (rows + 15 * step) * 0.16 * std::log2(bins) * (sums.peak == kNoSum ? 1 : 2);
        nanoseconds += bins <= rows ? 3 * bins + 6 * step * step : sliding;
      }
    }
  }
  return nanoseconds * 1e-9;
}

double cpu_cost(const Model& model) {
  if (model.committee()) return double(15 + 2 * model.bands().size() + 5 * model.classes.size()) * 1e-9;
  const double evaluated =
      model.pnn().pattern_count() * std::clamp(model.pnn().sigma * model.pnn().sigma, 0.05, 1.0);
  return cpu_cost(model.recipe) + (130 + evaluated * (model.pnn().coordinates() + 10) / 40) * 1e-9;
}

void on_device(const Resources& resources, double core_seconds, const std::function<void()>& on_cpu,
               const std::function<std::vector<int>(const std::vector<int>&)>& on_gpu) {
  const auto& [device, team, log, memory] = resources;
  std::string why, names;
  if (device == Device::kAuto && core_seconds / cpu::thread_count() < kGpuStartSeconds) {
    why = ": a GPU would not repay its start-up and transfers";
  } else if (device != Device::kCpu) {
    try {
      const gpu::Availability found = gpu::availability();
      if (found.devices == 0) fail(found.reason);
      for (const int used : on_gpu(share_of_gpus(found.devices, team.on_host)))
        names += text(names.empty() ? "" : ", ", gpu::device_name(used));
    } catch (const std::runtime_error& error) {
      if (device == Device::kGpu) fail("-device gpu needs a GPU that it can use: ", error.what());
      why = text(": ", error.what());
    }
  }
  log_choice(names.empty() ? text("CPU (", cpu::description(), ")", why) : text("GPU (", names, ")"), team,
             log);
  if (names.empty()) on_cpu();
}

std::vector<Engine> make_engines(const Resources& resources, double core_seconds, const EngineMakers& make) {
  core_seconds /= resources.team.size;
  std::vector<Engine> engines;
  const auto on_gpus = [&](const std::vector<int>& devices) {
    // Each further GPU must save more than it takes to start.
    const double worthwhile = std::sqrt(greater(core_seconds / kCoresPerGpu / kGpuStartSeconds, 1.0));
    std::vector<int> used;
    for (const int index : devices) {
      if (double(used.size() + 1) > worthwhile) break;
      try {
        // Two, so that one's transfers overlap the other's kernels.
        engines.insert(engines.end(), {make.gpu(index), make.gpu(index)});
        used.push_back(index);
      } catch (const std::runtime_error&) {
        if (used.empty() && index == devices.back()) throw;
      }
    }
    return used;
  };
  on_device(
      resources, core_seconds, [&] { engines = {make.cpu()}; }, on_gpus);
  return engines;
}

}  // namespace nephos
