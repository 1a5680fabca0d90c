// The CUDA back end. Nothing here touches the driver until it is called.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "core/backend.h"
#include "core/pnn/network.h"

namespace nephos::gpu {

struct Availability {
  int devices = 0;
  std::string reason;  // why there is none
};
Availability availability();
std::string device_name(int device);

// Time spent in kernels, for benchmarks.
struct KernelTimes {
  double texture_ms = 0, network_ms = 0;
};

struct Options {
  int device = 0;
  // A block is worked in pieces that need about this much; smaller ones if the device has less to give.
  size_t memory = size_t{1} << 30;
  KernelTimes* times = nullptr;
};

std::unique_ptr<Extractor> make_extractor(const Recipe& recipe, const Options& options = {});
// For a single network.
std::unique_ptr<NetworkClassifier> make_classifier(const Model& model, const Rejection& rejection = {},
                                                   const Options& options = {});
// For either kind of model.
std::unique_ptr<Classifier> make_predictor(const Model& model, const Rejection& rejection,
                                           const Options& options);
std::unique_ptr<Extractor> make_extractor(const Model& model, const Options& options);

}  // namespace nephos::gpu
