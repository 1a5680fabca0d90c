// ClusterTexture's work, from files to files.
#pragma once

#include "pipeline/training/training_job.h"

namespace nephos {

// The job has no labels. Returns what to tell the user at the end.
std::string run_clustering(const TrainingJob& job, std::optional<int> count, const Log& log,
                           const Progress& progress);

}  // namespace nephos
