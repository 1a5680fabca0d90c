// Texture and classification as operations on images.
#pragma once

#include "core/pnn/network.h"
#include "geo/scene/source.h"
#include "pipeline/devices.h"

namespace nephos {

// For a source whose bands are floats already.
Operation copy_operation(const Source& source);

Operation texture_operation(const Recipe& recipe, int step, const Source& source, const Resources& resources);

// The features that a model's classes are told by.
Operation texture_operation(const Model& model, int step, const Source& source, const Resources& resources);

enum ClassifyLayer { kClassesLayer, kConfidenceLayer, kProbabilitiesLayer };
struct MapOptions {
  static constexpr int kMaxMajority = 15;
  Rejection rejection;         // its code is chosen here: one above the model's highest
  int majority = 0;            // the radius of a majority filter on the labels
  bool split_classes = false;  // among the ranks, in place of the rows; only for a single network
};
// `pixels` is the size of the whole job.
Operation classify_operation(const Model& model, MapOptions options, double pixels,
                             const Resources& resources);

}  // namespace nephos
