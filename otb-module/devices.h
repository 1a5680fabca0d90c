// Decides between the CPU and the GPUs.
#pragma once

#include <functional>
#include <vector>

#include "core/pnn/model.h"
#include "otb-module/log.h"
#include "otb-module/raster/operation.h"

namespace nephos {

enum class Device { kAuto, kCpu, kGpu };

// Roughly how long one CPU core takes for a pixel, in seconds.
double cpu_cost(const Recipe& recipe);
double cpu_cost(const Model& model);

struct EngineMakers {
  std::function<Engine()> cpu;
  std::function<Engine(int device)> gpu;
};

// Engines for a job that would take one core `core_seconds`. The log says which, and why.
std::vector<Engine> make_engines(Device device, double core_seconds, const EngineMakers& make,
                                 const Log& log);

}  // namespace nephos
