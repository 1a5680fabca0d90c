// Decides between the CPU and the GPUs.
#pragma once

#include <functional>
#include <vector>

#include "core/model/model.h"
#include "geo/log.h"
#include "pipeline/ranks/team.h"
#include "pipeline/raster/operation.h"

namespace nephos {

enum class Device { kAuto, kCpu, kGpu };

// What a job may run on, and the log that is told of the choice.
struct Resources {
  Device device;
  const Team& team;
  Log log;
  size_t memory = 0;  // of the host, for all buffers
};

// Roughly how long one CPU core takes for a pixel of the output, in seconds.
double cpu_cost(const Recipe& recipe, int step = 1);
double cpu_cost(const Model& model);

// Runs one of the two for a job that would take one core `core_seconds` on this rank; the log says which, and
// why. `on_gpu` is told which devices fall to this rank and returns those that it used. If it fails, `auto`
// falls back to the CPU.
void on_device(const Resources& resources, double core_seconds, const std::function<void()>& on_cpu,
               const std::function<std::vector<int>(const std::vector<int>&)>& on_gpu);

struct EngineMakers {
  std::function<Engine()> cpu;
  std::function<Engine(int device)> gpu;
};

// `core_seconds` is for the whole job here, of which each rank has a share.
std::vector<Engine> make_engines(const Resources& resources, double core_seconds, const EngineMakers& make);

}  // namespace nephos
