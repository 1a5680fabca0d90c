#include "otb-module/devices.h"

#include <algorithm>
#include <cmath>

#include "core/cpu_backend.h"
#include "core/text.h"
#include "core/texture/plan.h"
#include "gpu/backend.h"

namespace nephos {
namespace {

constexpr double kGpuStartSeconds = 0.5;  // the driver and a context
constexpr double kCoresPerGpu = 200;

std::vector<Engine> gpu_engines(double core_seconds, const EngineMakers& make, const Log& log) {
  const gpu::Availability found = gpu::availability();
  if (found.devices == 0) fail(found.reason);
  // Each further GPU must save more than it takes to start.
  const int devices = int(std::clamp<double>(
      std::sqrt(greater(core_seconds, 0.0) / kCoresPerGpu / kGpuStartSeconds), 1, found.devices));
  std::vector<Engine> engines;
  std::string names, failure;
  for (int device = 0; device < found.devices && int(engines.size()) < 2 * devices; ++device) {
    try {
      // Two, so that one's transfers overlap the other's kernels.
      engines.insert(engines.end(), {make.gpu(device), make.gpu(device)});
      names += text(names.empty() ? "" : ", ", gpu::device_name(device));
    } catch (const std::runtime_error& error) {
      failure = error.what();
    }
  }
  if (engines.empty()) fail(failure);
  log.info(text("Device: GPU (", names, ")"));
  return engines;
}

}  // namespace

// Fitted to docs/performance.md on a recent core; a factor of two either way changes little.
double cpu_cost(const Recipe& recipe) {
  double nanoseconds = double(recipe.features.size());
  for (const Probe& probe : Plan(recipe).probes) {
    for (const PairWindow& window : probe.directions) {
      nanoseconds += 4 + double(probe.outputs.size()) +
                     double(probe.histograms.size()) * (8 + 0.5 * window.anchors.rows);
    }
  }
  return nanoseconds * 1e-9;
}

double cpu_cost(const Model& model) {
  const double evaluated = model.pattern_count() * std::clamp(model.sigma * model.sigma, 0.05, 1.0);
  return cpu_cost(model.recipe) + (40 + evaluated * (model.coordinates() + 10) / 80) * 1e-9;
}

std::vector<Engine> make_engines(Device device, double core_seconds, const EngineMakers& make,
                                 const Log& log) {
  std::string why;
  if (device == Device::kAuto && core_seconds / cpu::thread_count() < kGpuStartSeconds) {
    why = ": the job is too small to pay for starting a GPU";
  } else if (device != Device::kCpu) {
    try {
      return gpu_engines(core_seconds, make, log);
    } catch (const std::runtime_error& error) {
      if (device == Device::kGpu) fail("-device gpu needs a GPU that it can use: ", error.what());
      why = text(": ", error.what());
    }
  }
  log.info(text("Device: CPU (", cpu::description(), ")", why));
  return {make.cpu()};
}

}  // namespace nephos
