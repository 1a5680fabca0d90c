// Scores a finished map against a reference.
#pragma once

#include "pipeline/maps/reference.h"

namespace nephos {

struct AssessOptions {
  Legend legend;
  bool random = false;  // whether the user says that the reference is a probability sample
};

MapAssessment assess_map(const ClassMap& map, Reference reference, const AssessOptions& options,
                         const Progress& progress);

}  // namespace nephos
